# The grid of the recognition study, and what each of its jobs reads.
#
# A stream's name may end in a value of τ, as `cca_window.tau5` does.

from avf.recognition.methods import SOURCES, TUNING_SNRS, extractor_of, stream_table

RECOGNITION = OUTLINES["recognition"]
RECOGNITION_CONFIG = section("recognition")
RECOGNITION_METHODS = RECOGNITION_CONFIG.method_table()
STREAMS = stream_table(RECOGNITION_CONFIG.features)
FOLDS = list(RECOGNITION.folds)
WINDOWED = [f"cca_window.tau{tau}" for tau in RECOGNITION_CONFIG.tau]
CHOOSES_TAU = len(WINDOWED) > 1 and any(
    STREAMS[stream].cca == "tau"
    for name in RECOGNITION.methods
    for stream in RECOGNITION_METHODS[name].streams
)


wildcard_constraints:
    method=any_of(RECOGNITION_METHODS),
    stream=any_of(STREAMS, WINDOWED),
    source=any_of(["video"], RECOGNITION_CONFIG.features),


def recipe(stream):
    return STREAMS[stream.partition(".")[0]]


def hears(stream):
    return "audio" in (RECOGNITION.needs if recipe(stream).is_robust else recipe(stream).sources)


def fold_name(wildcards):
    return RECOGNITION.folds.get(wildcards.fold)


def spectra(stream, condition):
    return rules.recognition_spectra.output[0].format(**condition) if hears(stream) else []


def components(stream, folds):
    projected = [source for source in recipe(stream).sources if source != "audio"]
    return expand(rules.recognition_components.output, fold=folds, source=projected)


def component_count(wildcards):
    stored = RECOGNITION_CONFIG.features.get(wildcards.source)
    return stored.components if stored else RECOGNITION_CONFIG.lip_components


def source_tracks(wildcards):
    return media("recognition", "track")(wildcards) if wildcards.source in SOURCES else []


def source_listings(wildcards):
    if wildcards.source in SOURCES:
        return []
    return ancient(listings("recognition", "stored/source={source}")(wildcards))


def reach(wildcards):
    """How far the stream's video is shifted: by its τ, by the delay, or not at all."""
    if recipe(wildcards.stream).cca == "delay":
        return RECOGNITION_CONFIG.delay
    return int(wildcards.stream.partition(".tau")[2] or 0)


def cepstra(wildcards):
    return RECOGNITION_CONFIG.cepstra if hears(wildcards.stream) else None


def tuning(wildcards):
    """For every stream that a fusion could learn from, so that adding one trains nothing."""
    name = wildcards.stream.partition(".")[0]
    if not any(
        name in each.streams and each.fusion.learns for each in RECOGNITION_METHODS.values()
    ):
        return None
    held_out = RUN.config.protocol == "held_out"
    return {
        "inner_folds": RECOGNITION_CONFIG.inner_folds if held_out else None,
        "seed": RUN.config.seed,
    }


def tuning_spectra(wildcards):
    if not (tuning(wildcards) and hears(wildcards.stream)):
        return []
    snrs = [snr_in_path(snr) for snr in TUNING_SNRS]
    return expand(rules.recognition_spectra.output, noise="white", snr=snrs)


def models(stream):
    """By fold."""
    if recipe(stream).is_robust:
        return expand(rules.recognition_train_robust.output, fold=FOLDS)
    if recipe(stream).cca == "tau" and stream not in WINDOWED:
        if len(WINDOWED) > 1:
            return expand(rules.recognition_choose_tau.output, fold=FOLDS)
        stream = WINDOWED[0]
    return expand(rules.recognition_train.output, fold=FOLDS, stream=stream)


def scores(stream, condition):
    """A stream that does not hear is scored on clean speech alone."""
    scoring = (
        rules.recognition_score_robust if recipe(stream).is_robust else rules.recognition_score
    )
    return scoring.output[0].format(stream=stream, **(condition if hears(stream) else CLEAN_SPEECH))


def clean_scores_by_tau():
    return [scores(stream, CLEAN_SPEECH) for stream in WINDOWED]


def method_scores(wildcards):
    """By stream and condition."""
    return [
        scores(stream, condition)
        for stream in RECOGNITION_METHODS[wildcards.method].streams
        for condition in conditions("recognition", wildcards.method)
    ]


def method_models(wildcards):
    """By stream and fold, if the fusion learns from their scores of the training part."""
    method = RECOGNITION_METHODS[wildcards.method]
    return [path for stream in method.streams for path in models(stream) if method.fusion.learns]


def recognition_fusion_options(wildcards):
    return settings("recognition", *RECOGNITION_METHODS[wildcards.method].fusion.settings)(
        wildcards
    )


def token_hours(wildcards):
    return RECOGNITION.item_hours


def million_decisions(wildcards):
    tokens = sum(speaker.items for speaker in RECOGNITION.speakers.values())
    return tokens * len(RECOGNITION.methods) * len(conditions("recognition")) / 1e6
