# `robust` for words, and the user's features as further streams for it.


# Train `robust` for one fold or, with fold=none, on everything.
rule recognition_train_robust:
    input:
        tokens="avf-work/recognition/tokens.npz",
        spectra=lambda w: robust_frames("audio", RECOGNITION.needs, clean(w)),
        spectra_around=lambda w: robust_frames("audio.around", RECOGNITION.needs, clean(w)),
        lips_around=lambda w: robust_frames("video.around", RECOGNITION.needs, clean(w)),
        mel_bank=lambda w: mel_bank("recognition", w) if "audio" in RECOGNITION.needs else [],
    output:
        "avf-work/recognition/train_robust/fold={fold}{variant}.npz",
    log:
        "avf-work/recognition/train_robust/fold={fold}{variant}.log",
    priority: 1  # it is long
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500, 2500, of=token_hours),
        runtime=scaled(20, 60, of=token_hours),
    params:
        settings=settings(
            "recognition",
            "states_per_phone",
            "epochs",
            "inner_folds",
            "seed",
            phones=phones,
            fold=fold_name("recognition"),
        ),
        code=code("avf.recognition.steps.train_robust"),
    shell:
        JOB


# As recognition_tune, for `robust` with one modality or all.
rule recognition_tune_robust:
    input:
        tokens="avf-work/recognition/tokens.npz",
        model=lambda w: robust_models(w, w.fold),
        spectra=lambda w: tuning_frames("audio", w),
        spectra_around=lambda w: tuning_frames("audio.around", w),
        lips_around=lambda w: robust_frames("video.around", STREAMS[w.stream].sources, clean(w)),
    output:
        "avf-work/recognition/tune_robust/fold={fold}/noise={noise}/stream={stream}{variant}.npz",
    log:
        "avf-work/recognition/tune_robust/fold={fold}/noise={noise}/stream={stream}{variant}.log",
    wildcard_constraints:
        stream=streams_of_kind("robust"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(700, 1200, of=token_hours),
        runtime=scaled(10, 20, of=token_hours),
    params:
        settings=settings("recognition", fold=fold_name("recognition")),
        code=code("avf.recognition.steps.tune_robust"),
    shell:
        JOB


# Score all folds' test tokens with `robust` in one condition, with one modality or all.
rule recognition_score_robust:
    input:
        tokens="avf-work/recognition/tokens.npz",
        models=lambda w: robust_models(w, FOLDS),
        spectra=lambda w: robust_frames("audio", STREAMS[w.stream].sources, w),
        spectra_around=lambda w: robust_frames("audio.around", STREAMS[w.stream].sources, w),
        lips_around=lambda w: robust_frames("video.around", STREAMS[w.stream].sources, w),
    output:
        "avf-work/recognition/score_robust/noise={noise}/snr={snr}{degradation}/stream={stream}{variant}.npz",
    log:
        "avf-work/recognition/score_robust/noise={noise}/snr={snr}{degradation}/stream={stream}{variant}.log",
    wildcard_constraints:
        stream=streams_of_kind("robust"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(700, 1200, of=token_hours),
        runtime=scaled(10, 10, of=token_hours),
    params:
        code=code("avf.recognition.steps.score_robust"),
    shell:
        JOB


# Train one of the user's features as one more stream for `robust`, for one fold.
rule recognition_train_feature:
    input:
        tokens="avf-work/recognition/tokens.npz",
        frames=lambda w: varied_frames("recognition", w),
    output:
        model="avf-work/recognition/train_feature/fold={fold}/source={source}{variant}.npz",
        tuning_scores="avf-work/recognition/train_feature/fold={fold}/source={source}{variant}.tuning.npz",
    log:
        "avf-work/recognition/train_feature/fold={fold}/source={source}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 2500, of=token_hours),
        runtime=scaled(10, 20, of=token_hours),
    params:
        settings=settings("recognition", "inner_folds", "seed", fold=fold_name("recognition")),
        code=code("avf.recognition.steps.train_feature"),
    shell:
        JOB


# Score all folds' test tokens with that stream in one condition.
rule recognition_score_feature:
    input:
        tokens="avf-work/recognition/tokens.npz",
        models=expand(rules.recognition_train_feature.output.model, fold=FOLDS, allow_missing=True),
        frames=lambda w: frames("recognition", w.source, w),
    output:
        "avf-work/recognition/score_feature/noise={noise}/snr={snr}{degradation}/source={source}{variant}.npz",
    log:
        "avf-work/recognition/score_feature/noise={noise}/snr={snr}{degradation}/source={source}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(700, 1000, of=token_hours),
        runtime=scaled(10, 5, of=token_hours),
    params:
        code=code("avf.recognition.steps.score_feature"),
    shell:
        JOB
