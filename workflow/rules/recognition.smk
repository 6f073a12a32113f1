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
        settings=settings("recognition", "padding", "band"),
        listings=digests("recognition", "overview", "utterances"),
        code=code("avf.recognition.steps.tokens"),
    shell:
        JOB


# Make the mel filters for the corpus's band.
rule recognition_mel_bank:
    input:
        survey="avf-work/recognition/survey.npz",
    output:
        "avf-work/recognition/mel_bank.npz",
    log:
        "avf-work/recognition/mel_bank.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600),
        runtime=scaled(10),
    params:
        code=code("avf.recognition.steps.mel_bank"),
    shell:
        JOB


# Mix in one noise at one SNR, and take every token's mel spectra.
rule recognition_spectra:
    input:
        tokens="avf-work/recognition/tokens.npz",
        sounds=media("recognition", "sound"),
        mel_bank="avf-work/recognition/mel_bank.npz",
        noise=noise_file("recognition"),
    output:
        "avf-work/recognition/spectra/noise={noise}/snr={snr}.npz",
    log:
        "avf-work/recognition/spectra/noise={noise}/snr={snr}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000, 150, of=token_hours),
        runtime=scaled(10, 5, of=token_hours),
    params:
        settings=settings(
            "recognition", treatment=treatment("recognition"), extractor=SOURCES["audio"]
        ),
        code=code("avf.recognition.steps.spectra"),
    shell:
        JOB


# Fit one fold's principal components of the lips, or of stored features, and project all tokens.
rule recognition_components:
    input:
        tokens="avf-work/recognition/tokens.npz",
        tracks=source_tracks,
        stored=source_listings,
    output:
        "avf-work/recognition/components/fold={fold}/source={source}.npz",
    log:
        "avf-work/recognition/components/fold={fold}/source={source}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 500, of=token_hours),
        runtime=scaled(10, 5, of=token_hours),
    params:
        settings=settings(
            "recognition",
            fold=fold_name,
            source=lambda w: w.source,
            extractor=lambda w: extractor_of(w.source),
            components=component_count,  # lip_components, or the stored feature's own
        ),
        listings=digests("recognition", "stored/source={source}"),
        code=code("avf.recognition.steps.components"),
    shell:
        JOB


# Train one stream for one fold, and score the training part for fusions to learn from.
rule recognition_train:
    input:
        tokens="avf-work/recognition/tokens.npz",
        spectra=lambda w: spectra(w.stream, CLEAN_SPEECH),  # if the stream hears
        components=lambda w: components(w.stream, w.fold),  # if it has another source
        noisy_spectra=tuning_spectra,  # in white noise, if a fusion learns from the stream
    output:
        "avf-work/recognition/train/fold={fold}/stream={stream}.npz",
    log:
        "avf-work/recognition/train/fold={fold}/stream={stream}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(700, 1300, of=token_hours),
        runtime=scaled(10, 20, of=token_hours),
    params:
        settings=settings(
            "recognition",
            "mixtures",
            "states_per_phone",
            phones=RECOGNITION.phones,  # from the lexicon
            fold=fold_name,
            recipe=lambda w: recipe(w.stream),
            reach=reach,  # tau or delay
            cepstra=cepstra,
            tuning=tuning,  # protocol, inner_folds and seed
        ),
        code=code("avf.recognition.steps.train"),
    shell:
        JOB


# Pick one fold's window, where `tau` is a list.
rule recognition_choose_tau:
    input:
        tokens="avf-work/recognition/tokens.npz",
        models=expand(rules.recognition_train.output, stream=WINDOWED, allow_missing=True),
        test_scores=lambda w: clean_scores_by_tau() if RUN.config.protocol == "published" else [],
    output:
        "avf-work/recognition/choose_tau/fold={fold}.npz",
    log:
        "avf-work/recognition/choose_tau/fold={fold}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(300, 200, of=token_hours),
        runtime=scaled(5),
    params:
        settings=settings("recognition", fold=fold_name),
        code=code("avf.recognition.steps.choose_tau"),
    shell:
        JOB


# Score all folds' test tokens with one stream in one condition.
rule recognition_score:
    input:
        tokens="avf-work/recognition/tokens.npz",
        models=lambda w: models(w.stream),  # by fold, from recognition_train or _choose_tau
        spectra=lambda w: spectra(w.stream, w),
        components=lambda w: components(w.stream, FOLDS),  # by fold
    output:
        "avf-work/recognition/score/noise={noise}/snr={snr}/stream={stream}.npz",
    log:
        "avf-work/recognition/score/noise={noise}/snr={snr}/stream={stream}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600, 250, of=token_hours),
        runtime=scaled(10, 5, of=token_hours),
    params:
        settings=settings("recognition", cepstra=cepstra),
        code=code("avf.recognition.steps.score"),
    shell:
        JOB


# Train `robust` for one fold or, with fold=none, on everything.
rule recognition_train_robust:
    input:
        tokens="avf-work/recognition/tokens.npz",
        spectra=spectra("robust", CLEAN_SPEECH),
        mel_bank="avf-work/recognition/mel_bank.npz" if hears("robust") else [],
        tracks=media("recognition", "track"),
    output:
        "avf-work/recognition/train_robust/fold={fold}.npz",
    log:
        "avf-work/recognition/train_robust/fold={fold}.log",
    priority: 1  # it is long
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500, 800, of=token_hours),
        runtime=scaled(20, 60, of=token_hours),
    params:
        settings=settings(
            "recognition",
            "states_per_phone",
            "inner_folds",
            "seed",
            phones=RECOGNITION.phones,
            fold=fold_name,
            extractor=SOURCES["video"],
        ),
        code=code("avf.recognition.steps.train_robust"),
    shell:
        JOB


# Score all folds' test tokens with `robust` in one condition.
rule recognition_score_robust:
    input:
        tokens="avf-work/recognition/tokens.npz",
        models=expand(rules.recognition_train_robust.output, fold=FOLDS),
        spectra=lambda w: spectra("robust", w),
    output:
        "avf-work/recognition/score_robust/noise={noise}/snr={snr}.npz",
    log:
        "avf-work/recognition/score_robust/noise={noise}/snr={snr}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(700, 400, of=token_hours),
        runtime=scaled(10, 10, of=token_hours),
    params:
        code=code("avf.recognition.steps.score_robust"),
    shell:
        JOB


# Fuse one method's streams, and decide in every condition.
rule recognition_fuse:
    input:
        tokens="avf-work/recognition/tokens.npz",
        scores=method_scores,  # by stream and condition, from recognition_score or _score_robust
        models=method_models,  # by stream and fold, if the fusion learns
    output:
        "avf-work/recognition/fuse/method={method}.npz",
    log:
        "avf-work/recognition/fuse/method={method}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, 300, of=token_hours),
        runtime=scaled(10, 5, of=token_hours),
    params:
        settings=settings(
            "recognition",
            streams=lambda w: len(RECOGNITION_METHODS[w.method].streams),
            fusion=lambda w: RECOGNITION_METHODS[w.method].fusion,
            options=recognition_fusion_options,  # hidden_units and seed, for li and two_level
        ),
        code=code("avf.recognition.steps.fuse"),
    shell:
        JOB


# Error rates with their intervals, predictions and comparisons.
rule recognition_tables:
    input:
        tokens="avf-work/recognition/tokens.npz",
        decisions=expand(rules.recognition_fuse.output, method=RECOGNITION.methods),
        tau_scores=clean_scores_by_tau() if CHOOSES_TAU else [],
        tau_choices=expand(rules.recognition_choose_tau.output, fold=FOLDS if CHOOSES_TAU else []),
    output:
        error_rates=result("recognition/error_rates.csv"),
        speakers=result("recognition/speakers.csv"),
        means=result("recognition/means.csv"),
        comparisons=result("recognition/comparisons.csv", has_pairs("recognition")),
        differences=result("recognition/differences.csv", has_pairs("recognition")),
        snr_gain=result("recognition/snr_gain.csv", has_gains("recognition")),
        weights=result("recognition/weights.csv", has_weights("recognition")),
        exact="avf-work/recognition/tables.npz",
        predictions_csv=result("recognition/predictions.csv"),
        predictions_parquet=result("recognition/predictions.parquet"),
        confusions=result("recognition/confusions.csv"),
        tau=result("recognition/tau.csv", CHOOSES_TAU),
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
            methods=RECOGNITION.methods,
            conditions=named_conditions("recognition"),
            taus=RECOGNITION_CONFIG.tau if CHOOSES_TAU else [],
        ),
        code=code("avf.recognition.steps.tables"),
    shell:
        JOB


# Store the final model. A failed job on a cluster would lose the earlier one, so this runs here.
rule recognition_export:
    input:
        tokens="avf-work/recognition/tokens.npz",
        survey="avf-work/recognition/survey.npz",
        model=expand(rules.recognition_train_robust.output, fold=NO_FOLD),
        mel_bank=rules.recognition_train_robust.input.mel_bank,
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
