# The paper's streams for words: Gaussian HMMs, trained on clean speech.


# Fit one fold's principal components of the lips, or of a feature, and project all tokens.
rule recognition_components:
    input:
        tokens="avf-work/recognition/tokens.npz",
        frames=lambda w: frames("recognition", w.source, clean(w)),
    output:
        "avf-work/recognition/components/fold={fold}/source={source}{variant}.npz",
    log:
        "avf-work/recognition/components/fold={fold}/source={source}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 500, of=token_hours),
        runtime=scaled(10, 5, of=token_hours),
    params:
        settings=settings(
            "recognition",
            fold=fold_name("recognition"),
            source=lambda w: w.source,
            components=component_count,  # lip_components, or the feature's own
        ),
        code=code("avf.recognition.steps.components"),
    shell:
        JOB


# Train one stream for one fold.
rule recognition_train:
    input:
        tokens="avf-work/recognition/tokens.npz",
        spectra=lambda w: spectra(w.stream, clean(w)),  # if the stream hears
        components=lambda w: components(w.stream, w, w.fold),  # if it has another source
    output:
        "avf-work/recognition/train/fold={fold}/stream={stream}{variant}.npz",
    log:
        "avf-work/recognition/train/fold={fold}/stream={stream}{variant}.log",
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
            phones=phones,  # from the lexicon
            fold=fold_name("recognition"),
            recipe=lambda w: recipe(w.stream),
            reach=reach,  # tau or delay
            cepstra=cepstra,
        ),
        code=code("avf.recognition.steps.train"),
    shell:
        JOB


# Score one fold's training part out of sample, clean and in white noise, for fusions to learn from.
rule recognition_tune:
    input:
        tokens="avf-work/recognition/tokens.npz",
        model=lambda w: by_fold("model", w.stream, w, w.fold),
        spectra=lambda w: flatten([spectra(w.stream, at) for at in clean_and_noisy(w, "white")]),
        components=lambda w: components(w.stream, w, w.fold),
        noisy_frames=lambda w: flatten(
            [changed_frames(w.stream, at) for at in clean_and_noisy(w, "white")]
        ),
    output:
        "avf-work/recognition/tune/fold={fold}/stream={stream}{variant}.npz",
    log:
        "avf-work/recognition/tune/fold={fold}/stream={stream}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(700, 1300, of=token_hours),
        runtime=scaled(10, 20, of=token_hours),
    params:
        settings=settings(
            "recognition",
            "seed",
            fold=fold_name("recognition"),
            recipe=lambda w: recipe(w.stream),
            cepstra=cepstra,
            inner_folds=inner_folds,  # none under the published protocol
        ),
        code=code("avf.recognition.steps.tune"),
    shell:
        JOB


# Pick one fold's window, where `tau` is a list.
rule recognition_choose_tau:
    input:
        tokens="avf-work/recognition/tokens.npz",
        models=lambda w: by_tau("model", w),
        tuning_scores=lambda w: by_tau("tuning_scores", w),
        test_scores=lambda w: clean_scores_by_tau(w) if RUN.config.protocol == "published" else [],
    output:
        model="avf-work/recognition/choose_tau/fold={fold}{variant}.npz",
        tuning_scores="avf-work/recognition/choose_tau/fold={fold}{variant}.tuning.npz",
    log:
        "avf-work/recognition/choose_tau/fold={fold}{variant}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(300, 200, of=token_hours),
        runtime=scaled(5),
    params:
        settings=settings("recognition", fold=fold_name("recognition")),
        code=code("avf.recognition.steps.choose_tau"),
    shell:
        JOB


# Score all folds' test tokens with one stream in one condition.
rule recognition_score:
    input:
        tokens="avf-work/recognition/tokens.npz",
        models=lambda w: by_fold("model", w.stream, w),  # from recognition_train or _choose_tau
        spectra=lambda w: spectra(w.stream, w),
        components=lambda w: components(w.stream, w, FOLDS),
        changed_frames=lambda w: changed_frames(w.stream, w),
    output:
        "avf-work/recognition/score/noise={noise}/snr={snr}{degradation}/stream={stream}{variant}.npz",
    log:
        "avf-work/recognition/score/noise={noise}/snr={snr}{degradation}/stream={stream}{variant}.log",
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
