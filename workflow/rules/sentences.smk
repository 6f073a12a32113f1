# Whole sentences: align and train on clean speech, and decode in every noise at every SNR.
# sentences_inputs.smk has the grid and the input functions.


# List the utterances, and stop if too many clips are faulty.
rule sentences_list:
    input:
        overview=ancient("avf-work/sentences/corpus/overview.json"),
        utterances=ancient(listings("sentences", "utterances")),
        sounds=media("sentences", "sound"),
        tracks=media("sentences", "track"),
    output:
        tokens="avf-work/sentences/utterances.npz",
        survey="avf-work/sentences/survey.npz",
    log:
        "avf-work/sentences/utterances.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, 50, of=sentence_hours),
        runtime=scaled(10, 2, of=sentence_hours),
    params:
        settings=settings("sentences", "band"),
        listings=digests("sentences", "overview", "utterances"),
        code=code("avf.sentences.steps.listing"),
    shell:
        JOB


# Make the mel filters for the corpus's band.
rule sentences_mel_bank:
    input:
        survey="avf-work/sentences/survey.npz",
    output:
        "avf-work/sentences/mel_bank{variant}.npz",
    log:
        "avf-work/sentences/mel_bank{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600),
        runtime=scaled(10),
    params:
        settings=settings("sentences", "band"),
        code=code("avf.recognition.steps.mel_bank"),
    shell:
        JOB


# Mix in one noise at one SNR, and take every utterance's mel spectra.
rule sentences_spectra:
    input:
        tokens="avf-work/sentences/utterances.npz",
        survey="avf-work/sentences/survey.npz",
        sounds=media("sentences", "sound"),
        tracks=tracks("sentences", lambda w: SOURCES["audio"]),  # for a degradation of both
        mel_bank=lambda w: mel_bank("sentences", w),
        noise=noise_file("sentences"),
    output:
        "avf-work/sentences/spectra/noise={noise}/snr={snr}{degradation}{variant}.npz",
    log:
        "avf-work/sentences/spectra/noise={noise}/snr={snr}{degradation}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000, 150, of=sentence_hours),
        runtime=scaled(10, 5, of=sentence_hours),
    params:
        settings=settings(
            "sentences",
            "band",
            treatments=treatments("sentences"),
            extractor=SOURCES["audio"],
            padding=0,
        ),
        code=code("avf.recognition.steps.extract"),
    shell:
        JOB


# Likewise for the lips, or for one of the user's features.
rule sentences_extract:
    input:
        tokens="avf-work/sentences/utterances.npz",
        survey="avf-work/sentences/survey.npz",
        sounds=sounds("sentences", source_extractor("sentences")),
        tracks=tracks("sentences", source_extractor("sentences")),
        stored=stored_listings("sentences"),
        encoder=lambda w: encoder_file("sentences", w),
        noise=noise_file("sentences"),
    output:
        "avf-work/sentences/extract/source={source}/noise={noise}/snr={snr}{degradation}{variant}.npz",
    log:
        "avf-work/sentences/extract/source={source}/noise={noise}/snr={snr}{degradation}{variant}.log",
    wildcard_constraints:
        source=any_of(["video"], FEATURES["sentences"]),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(4000, 1500, of=sentence_hours),
        runtime=scaled(20, 120, of=sentence_hours),
    params:
        settings=settings(
            "sentences",
            band=band_if_heard("sentences"),
            treatments=treatments("sentences"),
            extractor=source_extractor("sentences"),
            layer=lambda w: getattr(feature("sentences", w), "layer", None),
            mel_bank=None,
            padding=0,
        ),
        listings=digests("sentences", "stored/source={source}"),
        code=code("avf.recognition.steps.extract"),
    shell:
        JOB


# Give each word its states, and each frame of one fold's training part its state.
rule sentences_align:
    input:
        tokens="avf-work/sentences/utterances.npz",
        frames=lambda w: frames("sentences", ALIGNED_BY, clean(w)),
    output:
        "avf-work/sentences/states/fold={fold}{variant}.npz",
    log:
        "avf-work/sentences/states/fold={fold}{variant}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500, 600, of=sentence_hours),
        runtime=scaled(10, 5, of=sentence_hours),
    params:
        settings=settings(
            "sentences", "state_length", source=ALIGNED_BY, fold=fold_name("sentences")
        ),
        code=code("avf.sentences.steps.align"),
    shell:
        JOB


# Train one of the paper's streams for one fold.
rule sentences_train:
    input:
        tokens="avf-work/sentences/utterances.npz",
        alignment=lambda w: alignment(w, w.fold),
        frames=lambda w: sentence_frames(SENTENCE_STREAMS[w.stream].sources, [clean(w)]),
    output:
        "avf-work/sentences/train/fold={fold}/stream={stream}{variant}.npz",
    log:
        "avf-work/sentences/train/fold={fold}/stream={stream}{variant}.log",
    wildcard_constraints:
        stream=any_of(SENTENCE_STREAMS),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 1300, of=sentence_hours),
        runtime=scaled(10, 10, of=sentence_hours),
    params:
        settings=settings(
            "sentences",
            "mixtures",
            "inner_folds",
            "seed",
            fold=fold_name("sentences"),
            recipe=lambda w: SENTENCE_STREAMS[w.stream],
            cepstra=stream_options("cepstra"),
            components=stream_options("components"),
            tau=stream_options("tau"),
        ),
        code=code("avf.sentences.steps.train"),
    shell:
        JOB


# Train the network of the sound, the lips or a feature: for one fold or, with fold=none, on all.
rule sentences_train_network:
    input:
        tokens="avf-work/sentences/utterances.npz",
        alignment=lambda w: alignment(w, w.fold),
        frames=network_frames,
        mel_bank=lambda w: mel_bank("sentences", w) if w.source == "audio" else [],
    output:
        "avf-work/sentences/train_network/fold={fold}/source={source}{variant}.npz",
    log:
        "avf-work/sentences/train_network/fold={fold}/source={source}{variant}.log",
    wildcard_constraints:
        source=any_of(["audio", "video"], FEATURES["sentences"]),
    priority: 1  # it is long
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500, 3500, of=sentence_hours),
        runtime=scaled(30, 30, of=sentence_hours),
    params:
        settings=settings(
            "sentences",
            "epochs",
            "inner_folds",
            "seed",
            source=lambda w: w.source,
            fold=fold_name("sentences"),
        ),
        code=code("avf.sentences.steps.train_network"),
    shell:
        JOB


# Learn the picture's lag, and how to weight the two networks.
rule sentences_train_robust:
    input:
        tokens="avf-work/sentences/utterances.npz",
        alignment=lambda w: alignment(w, w.fold),
        networks=lambda w: [robust_stream([source], w, w.fold) for source in ("audio", "video")],
        frames=lambda w: sentence_frames(["audio", "video"], [clean(w)]),
        mel_bank=lambda w: mel_bank("sentences", w),
    output:
        "avf-work/sentences/train_robust/fold={fold}{variant}.npz",
    log:
        "avf-work/sentences/train_robust/fold={fold}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(SCORES_MB, 600, of=sentence_hours),
        runtime=scaled(10, 5, of=sentence_hours),
    params:
        settings=settings("sentences", "inner_folds", "seed", fold=fold_name("sentences")),
        code=code("avf.sentences.steps.train_robust"),
    shell:
        JOB


# Tune one method on held-out training speech, and decode one fold in every condition.
rule sentences_decode:
    input:
        tokens="avf-work/sentences/utterances.npz",
        alignment=lambda w: alignment(w, w.fold),
        models=method_models,  # by stream
        frames=tested_frames,  # by source and condition
        tuning_frames=held_out_frames,  # likewise
    output:
        "avf-work/sentences/decode/fold={fold}/method={method}{variant}.npz",
    log:
        "avf-work/sentences/decode/fold={fold}/method={method}{variant}.log",
    wildcard_constraints:
        method=any_of(METHODS["sentences"]),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(SCORES_MB, 800, of=sentence_hours),
        runtime=scaled(20, 30, of=sentence_hours),
    params:
        settings=settings(
            "sentences",
            "inner_folds",
            "seed",
            sources=method_sources,
            fusion=lambda w: sentence_method(w).fusion,
            grammar=grammar,
            fold=fold_name("sentences"),
        ),
        code=code("avf.sentences.steps.decode"),
    shell:
        JOB


# Word error rates with their intervals, hypotheses and comparisons.
rule sentences_tables:
    input:
        tokens="avf-work/sentences/utterances.npz",
        hypotheses=all_hypotheses(),
    output:
        error_rates=result("sentences/error_rates.csv"),
        hypotheses=result("sentences/hypotheses.csv"),
        speakers=result("sentences/speakers.csv"),
        means=result("sentences/means.csv"),
        comparisons=result("sentences/comparisons.csv", has_pairs("sentences")),
        differences=result("sentences/differences.csv", has_pairs("sentences")),
        snr_gain=result("sentences/snr_gain.csv", has_gains("sentences")),
        video_gain=result("sentences/video_gain.csv", AUDIO_FORMS["sentences"]),
        exact="avf-work/sentences/tables.npz",
    log:
        "avf-work/sentences/tables.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 400, of=sentence_hours),
        runtime=scaled(10, 2, of=sentence_hours),
    params:
        settings=settings(
            "sentences",
            "seed",
            "keywords",
            methods=[entry.name for entry in SENTENCES.entries],
            audio_forms=AUDIO_FORMS["sentences"],
            conditions=named_conditions("sentences"),
        ),
        code=code("avf.sentences.steps.tables"),
    shell:
        JOB


# Put the final model together.
rule sentences_final:
    input:
        tokens="avf-work/sentences/utterances.npz",
        survey="avf-work/sentences/survey.npz",
        alignment=alignment({"variant": ""}, NO_FOLD),
        model=robust_stream(ROBUST_SOURCES, {"variant": ""}, NO_FOLD),
        mel_bank=mel_bank("sentences", {"variant": ""}) if "audio" in ROBUST_SOURCES else [],
        tuning_frames=sentence_frames(ROBUST_SOURCES, clean_and_noisy({"variant": ""}, MADE_UP)),
    output:
        "avf-work/sentences/final.npz",
    log:
        "avf-work/sentences/final.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(SCORES_MB, 800, of=sentence_hours),
        runtime=scaled(20, 2, of=sentence_hours),
    params:
        settings=settings(
            "sentences", "framing", "inner_folds", "seed", sources=ROBUST_SOURCES, grammar=grammar
        ),
        code=code("avf.sentences.steps.final"),
    shell:
        JOB


# Store it. A failed job on a cluster would lose the earlier one, so this runs here.
rule sentences_export:
    input:
        model="avf-work/sentences/final.npz",
    output:
        result("models/sentences.npz"),
        touch("avf-work/sentences/export.done"),
    log:
        "avf-work/sentences/export.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("avf.pipeline.steps.export"),
    shell:
        JOB


RESULTS += rules.sentences_tables.output
