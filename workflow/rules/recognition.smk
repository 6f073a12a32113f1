# Word recognition: train on clean speech, and test in every noise at every SNR.
# recognition_inputs.smk has the grid and the input functions.


# List the tokens, and stop if too many clips are faulty.
rule recognition_tokens:
    input:
        overview=ancient("avf-work/recognition/corpus/overview.json"),
        utterances=ancient(listings("recognition", "utterances")),
        sounds=media("recognition", "sound"),
        tracks=media("recognition", "track"),
        alignments=media("recognition", "align"),
    output:
        tokens="avf-work/recognition/tokens.npz",
        survey="avf-work/recognition/survey.npz",
    log:
        "avf-work/recognition/tokens.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, 50, of=token_hours),
        runtime=scaled(10, 2, of=token_hours),
    params:
        settings=settings("recognition", "band"),
        listings=digests("recognition", "overview", "utterances"),
        code=code("avf.recognition.steps.tokens"),
    shell:
        JOB


# Make the mel filters for the corpus's band.
rule recognition_mel_bank:
    input:
        survey="avf-work/recognition/survey.npz",
    output:
        "avf-work/recognition/mel_bank{variant}.npz",
    log:
        "avf-work/recognition/mel_bank{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600),
        runtime=scaled(10),
    params:
        settings=settings("recognition", "band"),
        code=code("avf.recognition.steps.mel_bank"),
    shell:
        JOB


# Mix in one noise at one SNR, and take every token's mel spectra.
rule recognition_spectra:
    input:
        tokens="avf-work/recognition/tokens.npz",
        survey="avf-work/recognition/survey.npz",
        sounds=media("recognition", "sound"),
        tracks=tracks("recognition", lambda w: SOURCES["audio"]),  # for a degradation of both
        mel_bank=lambda w: mel_bank("recognition", w),
        noise=noise_file("recognition"),
    output:
        "avf-work/recognition/spectra/noise={noise}/snr={snr}{degradation}{variant}.npz",
    log:
        "avf-work/recognition/spectra/noise={noise}/snr={snr}{degradation}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000, 150, of=token_hours),
        runtime=scaled(10, 5, of=token_hours),
    params:
        settings=settings(
            "recognition",
            "padding",
            "band",
            treatments=treatments("recognition"),
            extractor=SOURCES["audio"],
        ),
        code=code("avf.recognition.steps.extract"),
    shell:
        JOB


# Likewise for any other source: the lips, what lies around a token, or one of the user's features.
rule recognition_extract:
    input:
        tokens="avf-work/recognition/tokens.npz",
        survey="avf-work/recognition/survey.npz",
        sounds=sounds("recognition", source_extractor("recognition")),
        tracks=tracks("recognition", source_extractor("recognition")),
        stored=stored_listings("recognition"),
        encoder=lambda w: encoder_file("recognition", w),
        mel_bank=lambda w: mel_bank("recognition", w) if w.source == "audio.around" else [],
        noise=noise_file("recognition"),
    output:
        "avf-work/recognition/extract/source={source}/noise={noise}/snr={snr}{degradation}{variant}.npz",
    log:
        "avf-work/recognition/extract/source={source}/noise={noise}/snr={snr}{degradation}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(4000, 1500, of=token_hours),
        runtime=scaled(20, 120, of=token_hours),
    params:
        settings=settings(
            "recognition",
            "padding",
            band=band_if_heard("recognition"),
            treatments=treatments("recognition"),
            extractor=source_extractor("recognition"),
            layer=lambda w: getattr(feature("recognition", w), "layer", None),
            margin=lambda w: MARGIN if w.source.endswith(".around") else 0,
        ),
        listings=digests("recognition", "stored/source={source}"),
        code=code("avf.recognition.steps.extract"),
    shell:
        JOB


# Train the streams, and score the test tokens with each.
include: "recognition_papers.smk"
include: "recognition_robust.smk"


# Fuse one method's streams, and decide in every condition.
rule recognition_fuse:
    input:
        tokens="avf-work/recognition/tokens.npz",
        scores=method_scores,  # by stream and condition
        tuning_scores=method_tuning_scores,  # by stream and fold, if the fusion learns
    output:
        "avf-work/recognition/fuse/method={method}{variant}.npz",
    log:
        "avf-work/recognition/fuse/method={method}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, 300, of=token_hours),
        runtime=scaled(10, 5, of=token_hours),
    params:
        settings=settings(
            "recognition",
            streams=lambda w: len(recognition_method(w).streams),
            fusion=lambda w: recognition_method(w).fusion,
            options=recognition_fusion_options,  # hidden_units and seed, for li and two_level
        ),
        code=code("avf.recognition.steps.fuse"),
    shell:
        JOB


# Every stream's scores. The table is large, so it is made only once it has been asked for.
rule recognition_score_table:
    input:
        tokens="avf-work/recognition/tokens.npz",
        scores=lambda w: list(listed_scores().values()),
    output:
        result("recognition/scores.parquet"),
        touch("avf-work/recognition/score_table.done"),
    log:
        "avf-work/recognition/score_table.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 100, of=token_hours),
        runtime=scaled(20, 5, of=million_decisions),
    params:
        settings=settings(
            "recognition",
            streams=lambda w: [stream for stream, _ in listed_scores()],
            conditions=lambda w: [condition for _, condition in listed_scores()],
        ),
        code=code("avf.recognition.steps.score_table"),
    shell:
        JOB


# Error rates with their intervals, predictions and comparisons.
rule recognition_tables:
    input:
        tokens="avf-work/recognition/tokens.npz",
        decisions=fused(rules.recognition_fuse, RECOGNITION.entries),
        tau_scores=clean_scores_by_tau(TAU_TABLE_AT) if TAU_TABLE_AT else [],
        tau_choices=by_fold("model", "cca_window", TAU_TABLE_AT) if TAU_TABLE_AT else [],
    output:
        error_rates=result("recognition/error_rates.csv"),
        speakers=result("recognition/speakers.csv"),
        means=result("recognition/means.csv"),
        comparisons=result("recognition/comparisons.csv", has_pairs("recognition")),
        differences=result("recognition/differences.csv", has_pairs("recognition")),
        snr_gain=result("recognition/snr_gain.csv", has_gains("recognition")),
        video_gain=result("recognition/video_gain.csv", AUDIO_FORMS["recognition"]),
        weights=result("recognition/weights.csv", has_weights("recognition")),
        exact="avf-work/recognition/tables.npz",
        predictions_csv=result("recognition/predictions.csv"),
        predictions_parquet=result("recognition/predictions.parquet"),
        confusions=result("recognition/confusions.csv"),
        tau=result("recognition/tau.csv", TAU_TABLE_AT),
    log:
        "avf-work/recognition/tables.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800, 500, of=million_decisions),
        runtime=scaled(10, 2, of=million_decisions),
    params:
        settings=settings(
            "recognition",
            "seed",
            methods=[entry.name for entry in RECOGNITION.entries],
            audio_forms=AUDIO_FORMS["recognition"],
            conditions=named_conditions("recognition"),
            taus=RECOGNITION_CONFIG.tau if TAU_TABLE_AT else [],
        ),
        code=code("avf.recognition.steps.tables"),
    shell:
        JOB


# Store the final model. A failed job on a cluster would lose the earlier one, so this runs here.
rule recognition_export:
    input:
        tokens="avf-work/recognition/tokens.npz",
        survey="avf-work/recognition/survey.npz",
        model=robust_models({"variant": ""}, NO_FOLD),
        mel_bank=mel_bank("recognition", {"variant": ""}) if "audio" in RECOGNITION.needs else [],
    output:
        result("models/recognition.npz"),
        touch("avf-work/recognition/export.done"),
    log:
        "avf-work/recognition/export.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings("recognition", "framing", "padding"),
        code=code("avf.recognition.steps.export"),
    shell:
        JOB


RESULTS += rules.recognition_tables.output
RESULTS += papers_tuning_scores()  # so that adding a fusion of these streams trains nothing
if "recognition/scores.parquet" in read_ledger():
    RESULTS += rules.recognition_score_table.output
