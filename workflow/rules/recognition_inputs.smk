# The grid of the recognition study, and what each of its jobs reads.
#
# A stream's name may end in a value of τ, as `cca_window.tau5` does.

from avf.recognition.methods import SOURCES, TUNING_SNRS, extractor_of, stream_table

WORDS = OUTLINES["recognition"]
WORD_SETTINGS = section("recognition")
WORD_METHODS = WORD_SETTINGS.method_table()
STREAMS = stream_table(WORD_SETTINGS.features)
FOLDS = list(WORDS.folds)
WINDOWED = [f"cca_window.tau{tau}" for tau in WORD_SETTINGS.tau]
CHOOSES_TAU = len(WINDOWED) > 1 and any(
    STREAMS[stream].cca == "tau" for name in WORDS.methods for stream in WORD_METHODS[name].streams
)


wildcard_constraints:
    method=any_of(WORD_METHODS),
    stream=any_of(STREAMS, WINDOWED),
    source=any_of(["video"], WORD_SETTINGS.features),


def recipe(stream):
    return STREAMS[stream.partition(".")[0]]


def hears(stream):
    return "audio" in (WORDS.needs if recipe(stream).is_robust else recipe(stream).sources)


def fold_name(wildcards):
    return WORDS.folds.get(wildcards.fold)


def spectra(stream, condition):
    return rules.recognition_spectra.output[0].format(**condition) if hears(stream) else []


def components(stream, folds):
    projected = [source for source in recipe(stream).sources if source != "audio"]
    return expand(rules.recognition_components.output, fold=folds, source=projected)


def component_count(wildcards):
    stored = WORD_SETTINGS.features.get(wildcards.source)
    return stored.components if stored else WORD_SETTINGS.lip_components


def source_tracks(wildcards):
    return media("recognition", "track")(wildcards) if wildcards.source in SOURCES else []


def source_listings(wildcards):
    if wildcards.source in SOURCES:
        return []
    return ancient(listings("recognition", "stored/source={source}")(wildcards))


def reach(wildcards):
    """How far the stream's video is shifted: by its τ, by the delay, or not at all."""
    if recipe(wildcards.stream).cca == "delay":
        return WORD_SETTINGS.delay
    return int(wildcards.stream.partition(".tau")[2] or 0)


def cepstra(wildcards):
    return WORD_SETTINGS.cepstra if hears(wildcards.stream) else None


def tuning(wildcards):
    """For every stream that a fusion could learn from, so that adding one trains nothing."""
    name = wildcards.stream.partition(".")[0]
    if not any(name in each.streams and each.fusion.learns for each in WORD_METHODS.values()):
        return None
    held_out = RUN.config.protocol == "held_out"
    return {"inner_folds": WORD_SETTINGS.inner_folds if held_out else None, "seed": RUN.config.seed}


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
        for stream in WORD_METHODS[wildcards.method].streams
        for condition in conditions("recognition", wildcards.method)
    ]


def method_models(wildcards):
    """By stream and fold, if the fusion learns from their scores of the training part."""
    method = WORD_METHODS[wildcards.method]
    return [path for stream in method.streams for path in models(stream) if method.fusion.learns]


def word_fusion_options(wildcards):
    return settings("recognition", *WORD_METHODS[wildcards.method].fusion.settings)(wildcards)


def token_hours(wildcards):
    return WORDS.item_hours


def million_decisions(wildcards):
    tokens = sum(speaker.items for speaker in WORDS.speakers.values())
    return tokens * len(WORDS.methods) * len(conditions("recognition")) / 1e6
