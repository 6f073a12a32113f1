# Word prominence: train and test in the same noise, at every SNR.
# prominence_inputs.smk has the grid and the input functions.


# List one speaker's words and labels.
rule prominence_words:
    input:
        utterances=ancient("avf-work/prominence/corpus/utterances/speaker={speaker}.json"),
        sound=media("prominence", "sound"),
        track=media("prominence", "track"),
        alignment=media("prominence", "align"),
    output:
        words="avf-work/prominence/words/speaker={speaker}.npz",
        screening="avf-work/prominence/screening/speaker={speaker}.npz",
    log:
        "avf-work/prominence/words/speaker={speaker}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        settings=settings("prominence", "band", least_utterances=LEAST_UTTERANCES),
        listings=digests("prominence", "utterances"),
        code=code("avf.prominence.steps.words"),
    shell:
        JOB


# Stop early if too many clips are faulty.
rule prominence_census:
    input:
        overview=ancient("avf-work/prominence/corpus/overview.json"),
        words=expand(rules.prominence_words.output.words, speaker=ALL_SPEAKERS),
        screenings=expand(rules.prominence_words.output.screening, speaker=ALL_SPEAKERS),
    output:
        "avf-work/prominence/survey.npz",
    log:
        "avf-work/prominence/census.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(400, 5, of=thousand_words),
        runtime=scaled(5),
    params:
        settings=settings("prominence", "band"),
        listings=digests("prominence", "overview"),
        code=code("avf.prominence.steps.census"),
    shell:
        JOB


# Mix in one noise at one SNR, and describe the sound of one speaker's words.
rule prominence_acoustic:
    input:
        words="avf-work/prominence/words/speaker={speaker}.npz",
        sounds=media("prominence", "sound"),
        tracks=tracks("prominence", lambda w: EXTRACTORS["prosody"]),  # for a degradation of both
        noise=noise_file("prominence"),
    output:
        "avf-work/prominence/acoustic/speaker={speaker}/noise={noise}/snr={snr}{degradation}{variant}.npz",
    log:
        "avf-work/prominence/acoustic/speaker={speaker}/noise={noise}/snr={snr}{degradation}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10, 1, of=thousand_words),
    params:
        settings=settings(
            "prominence",
            "band",
            "audio_contour",
            treatments=treatments("prominence"),
            extractor=EXTRACTORS["prosody"],
        ),
        code=code("avf.prominence.steps.acoustic"),
    shell:
        JOB


# Describe the movements of nose and mouth in one speaker's words.
rule prominence_visual:
    input:
        words="avf-work/prominence/words/speaker={speaker}.npz",
        sounds=sounds("prominence", lambda w: EXTRACTORS["face"]),  # for a degradation of both
        tracks=tracks("prominence", lambda w: EXTRACTORS["face"]),
        noise=noise_file("prominence"),
    output:
        "avf-work/prominence/visual/speaker={speaker}/noise={noise}/snr={snr}{degradation}{variant}.npz",
    log:
        "avf-work/prominence/visual/speaker={speaker}/noise={noise}/snr={snr}{degradation}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 20, of=thousand_words),
        runtime=scaled(10, 1, of=thousand_words),
    params:
        settings=settings(
            "prominence",
            "dct_size",
            "video_contour",
            treatments=treatments("prominence"),
            extractor=EXTRACTORS["face"],
        ),
        code=code("avf.prominence.steps.visual"),
    shell:
        JOB


# Take the frames of one of the user's features from one pool's utterances, in one condition.
rule prominence_extract:
    input:
        words=pool_words,
        sounds=sounds("prominence", feature_extractor),
        tracks=tracks("prominence", feature_extractor),
        stored=stored_listings("prominence"),
        encoder=lambda w: encoder_file("prominence", w),
        noise=noise_file("prominence"),
    output:
        "avf-work/prominence/extract/speaker={speaker}/source={source}/noise={noise}/snr={snr}{degradation}{variant}.npz",
    log:
        "avf-work/prominence/extract/speaker={speaker}/source={source}/noise={noise}/snr={snr}{degradation}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(4000),
        runtime=scaled(20, 10, of=thousand_words),
    params:
        settings=settings(
            "prominence",
            "band",
            treatments=treatments("prominence"),
            extractor=feature_extractor,
            layer=lambda w: feature("prominence", w).layer,
        ),
        listings=digests("prominence", "stored/source={source}"),
        code=code("avf.prominence.steps.extract"),
    shell:
        JOB


# Describe the pool's words by those frames.
rule prominence_own:
    input:
        words=pool_words,
        frames=feature_frames,
    output:
        "avf-work/prominence/own/speaker={speaker}/source={source}/noise={noise}/snr={snr}{degradation}{variant}.npz",
    log:
        "avf-work/prominence/own/speaker={speaker}/source={source}/noise={noise}/snr={snr}{degradation}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500, 20, of=thousand_words),
        runtime=scaled(10, 1, of=thousand_words),
    params:
        settings=settings(
            "prominence",
            "video_contour",
            source=lambda w: w.source,
            rate=lambda w: feature("prominence", w).rate or feature_extractor(w).rate,
            components=lambda w: feature("prominence", w).components,
        ),
        code=code("avf.prominence.steps.feature_cues"),
    shell:
        JOB


# Draw one pool's test parts and inner folds.
rule prominence_splits:
    input:
        words=pool_words,
    output:
        "avf-work/prominence/splits/speaker={speaker}{variant}.npz",
    log:
        "avf-work/prominence/splits/speaker={speaker}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(300, 10, of=thousand_words),
        runtime=scaled(10),
    params:
        settings=settings(
            "prominence",
            "inner_folds",
            "protocol",
            "seed",
            folds=list(PROMINENCE.folds.values()),
            random=RANDOM_SPLITS,  # repeats and test_share
        ),
        code=code("avf.prominence.steps.splits"),
    shell:
        JOB


# Search, calibrate and test one family of SVMs, in every split.
rule prominence_classify:
    input:
        words=pool_words,
        cues=family_cues,  # from prominence_acoustic, _visual or _own
        splits=lambda w: pool_splits(w, w.speaker),
    output:
        "avf-work/prominence/classify/speaker={speaker}/noise={noise}/snr={snr}{degradation}/family={family}{variant}.npz",
    log:
        "avf-work/prominence/classify/speaker={speaker}/noise={noise}/snr={snr}{degradation}/family={family}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500, 60, 9, of=thousand_words),
        runtime=scaled(15, 2, 1, of=thousand_words),
    params:
        settings=settings("prominence", "c", "gamma", streams=lambda w: FAMILIES[w.family].streams),
        code=code("avf.prominence.steps.classify"),
    shell:
        JOB


# Score one family of the learned methods' cues, in every split.
rule prominence_learn:
    input:
        words=pool_words,
        cues=family_cues,  # from prominence_acoustic, _visual or _own
        splits=lambda w: pool_splits(w, w.speaker),
    output:
        "avf-work/prominence/learn/speaker={speaker}/noise={noise}/snr={snr}{degradation}/family={family}{variant}.npz",
    log:
        "avf-work/prominence/learn/speaker={speaker}/noise={noise}/snr={snr}{degradation}/family={family}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600, 60, of=thousand_words),
        runtime=scaled(15, 3, of=thousand_words),
    params:
        settings=settings(
            "prominence",
            streams=lambda w: FAMILIES[w.family].streams,
            knows_words=lambda w: FAMILIES[w.family].role == "aware",
        ),
        code=code("avf.prominence.steps.learn"),
    shell:
        JOB


# Mix in one noise at one SNR, and score one pool's words without labels.
rule prominence_unsupervised:
    input:
        words=pool_words,
        splits=lambda w: pool_splits(w, w.speaker),
        sounds=media("prominence", "sound"),
        tracks=tracks("prominence", lambda w: EXTRACTORS["prosody"]),  # for a degradation of both
        noise=noise_file("prominence"),
    output:
        "avf-work/prominence/unsupervised/speaker={speaker}/noise={noise}/snr={snr}{degradation}/family={family}{variant}.npz",
    log:
        "avf-work/prominence/unsupervised/speaker={speaker}/noise={noise}/snr={snr}{degradation}/family={family}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10, 1, of=thousand_words),
    params:
        settings=settings(
            "prominence", treatments=treatments("prominence"), stream=lambda w: w.family
        ),
        code=code("avf.prominence.steps.unsupervised", EXTRACTORS["prosody"].module),
    shell:
        JOB


# Fuse one method's streams, and measure its detection in every condition.
rule prominence_fuse:
    input:
        words=expand(rules.prominence_words.output.words, speaker=SPEAKERS),
        splits=lambda w: pool_splits(w, POOLS),
        scores=stream_scores,  # by condition, family and pool, from prominence_classify, _learn, ...
    output:
        "avf-work/prominence/fuse/method={method}{variant}.npz",
    log:
        "avf-work/prominence/fuse/method={method}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(500, 600, of=million_scores),
        runtime=scaled(10, 20, of=million_scores),
    params:
        settings=settings(
            "prominence",
            "protocol",
            "seed",
            conditions=lambda w: len(prominence_conditions(w)),
            streams=lambda w: PROMINENCE_METHODS[w.method].streams,
            fusion=lambda w: PROMINENCE_METHODS[w.method].fusion,
            options=prominence_fusion_options,
        ),
        code=code("avf.prominence.steps.fuse"),
    shell:
        JOB


# Detection figures with their intervals, curves, scores and comparisons.
rule prominence_tables:
    input:
        overview=ancient("avf-work/prominence/corpus/overview.json"),
        words=expand(rules.prominence_words.output.words, speaker=SPEAKERS),
        splits=pool_splits({"variant": ""}, POOLS),
        detections=fused(rules.prominence_fuse, PROMINENCE.entries),
        cue_detections=fused(rules.prominence_fuse, TESTED_CUES),
        after_census="avf-work/prominence/survey.npz",
    output:
        detection=result("prominence/detection.csv"),
        speakers=result("prominence/speakers.csv"),
        means=result("prominence/means.csv"),
        comparisons=result("prominence/comparisons.csv", has_pairs("prominence")),
        differences=result("prominence/differences.csv", has_pairs("prominence")),
        snr_gain=result("prominence/snr_gain.csv", has_gains("prominence")),
        video_gain=result("prominence/video_gain.csv", AUDIO_FORMS["prominence"]),
        weights=result("prominence/weights.csv", has_weights("prominence")),
        exact="avf-work/prominence/tables.npz",
        scores=result("prominence/scores.parquet"),
        summary=result("prominence/summary.csv"),
        roc=result("prominence/roc.csv"),
        features=result("prominence/features.csv", TESTED_CUES),
        kappa=result("prominence/kappa.csv", PROMINENCE.has_annotators),
    log:
        "avf-work/prominence/tables.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(900, 800, of=million_scores),
        runtime=scaled(10, 10, of=million_scores),
    params:
        settings=settings(
            "prominence",
            "seed",
            methods=[entry.name for entry in PROMINENCE.entries],
            audio_forms=AUDIO_FORMS["prominence"],
            cues=[entry.name for entry in TESTED_CUES],
            conditions=named_conditions("prominence"),
        ),
        listings=digests("prominence", "overview"),
        code=code("avf.prominence.steps.tables"),
    shell:
        JOB


# Train the final model on all speakers' clean speech. It describes their sound itself, as it will
# a new recording's: without knowing the speaker's range of pitch.
rule prominence_train:
    input:
        words=expand(rules.prominence_words.output.words, speaker=SPEAKERS),
        sounds=media("prominence", "sound"),
        visual=expand(
            rules.prominence_visual.output,
            speaker=SPEAKERS if "video" in PROMINENCE.needs else [],
            variant="",
            **CLEAN_SPEECH,
        ),
        survey="avf-work/prominence/survey.npz",
    output:
        "avf-work/prominence/train.npz",
    log:
        "avf-work/prominence/train.log",
    priority: 1  # it is long
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2500, 60, of=thousand_words),
        runtime=scaled(15, 2, of=thousand_words),
    params:
        settings=settings(
            "prominence",
            "framing",
            "dct_size",
            "audio_contour",
            "video_contour",
            "c",
            "gamma",
            "inner_folds",
            "seed",
            extractor=EXTRACTORS["prosody"],
            modalities=PROMINENCE.needs,
        ),
        code=code("avf.prominence.steps.train"),
    shell:
        JOB


# Store the final model. A failed job on a cluster would lose the earlier one, so this runs here.
rule prominence_export:
    input:
        model="avf-work/prominence/train.npz",
    output:
        result("models/prominence.npz"),
        touch("avf-work/prominence/export.done"),
    log:
        "avf-work/prominence/export.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("avf.pipeline.steps.export"),
    shell:
        JOB


RESULTS += rules.prominence_tables.output


# A row for each word: its measures and, without a label, its prediction.
include: "prominence_word_tables.smk"
