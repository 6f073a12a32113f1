# The grid of the recognition study, and what each of its jobs reads.
#
# A stream's name may end in a value of τ, as `cca_window.tau5` does.

from functools import cache

from avf.pipeline.result_files import read_ledger
from avf.recognition.methods import (
    ROBUST_SETTINGS,
    SOURCES,
    component_setting,
    source_settings,
    stream_settings,
    stream_table,
)
from avf.recognition.scenes import MARGIN
from avf.sweeps import plainest

RECOGNITION = OUTLINES["recognition"]
RECOGNITION_CONFIG = section("recognition")
RECOGNITION_FEATURES = FEATURES["recognition"]
STREAMS = stream_table(RECOGNITION_FEATURES, RECOGNITION.modalities)
FOLDS = list(RECOGNITION.folds)
USED_STREAMS = list(
    dict.fromkeys(
        (stream, entry.variant)
        for entry in RECOGNITION.entries
        for stream in METHODS["recognition"][entry.method].streams
    )
)
WINDOWED_ENTRIES = [
    entry
    for entry in RECOGNITION.entries
    if "cca_window" in METHODS["recognition"][entry.method].streams
]
TAU_TABLE_AT = None  # the variant that tau.csv is of, if there is one
if WINDOWED_ENTRIES and len(RECOGNITION_CONFIG.tau) > 1 and "tau" not in RECOGNITION_CONFIG.sweep:
    TAU_TABLE_AT = {"variant": plainest(WINDOWED_ENTRIES).variant}


def streams_of_kind(kind):
    return any_of(name for name, recipe in STREAMS.items() if recipe.kind == kind)


wildcard_constraints:
    method=any_of(METHODS["recognition"]),
    stream=streams_of_kind("hmm") + r"|cca_window\.tau\d+",
    source=any_of(SOURCES, RECOGNITION_FEATURES),


def recognition_settings(at):
    return section("recognition", at["variant"])


def phones(wildcards):
    return RECOGNITION.phones[recognition_settings(wildcards).lexicon or ""]


def component_count(wildcards):
    return recognition_settings(wildcards).value_of(component_setting(wildcards.source))


# Streams: the papers' HMMs.


def recipe(stream):
    return STREAMS[stream.partition(".tau")[0]]


@cache
def stream_keys(stream):
    keys = stream_settings(recipe(stream), RECOGNITION_FEATURES)
    return keys - {"tau"} if ".tau" in stream else keys


def spectra(stream, at):
    return frames("recognition", "audio", at) if "audio" in recipe(stream).sources else []


def other_sources(stream):
    """The one that is projected on components, or none."""
    return [source for source in recipe(stream).sources if source != "audio"]


def components(stream, at, folds):
    files = []
    for source in other_sources(stream):
        keys = {*source_settings(source, RECOGNITION_FEATURES), component_setting(source)}
        chosen = {"fold": folds, "source": source, "variant": narrowed("recognition", at, keys)}
        files += expand(rules.recognition_components.output, **chosen)
    return files


def changed_frames(stream, at):
    """Of the stream's other source, if the condition changes it."""
    sources = other_sources(stream)
    return [
        frames("recognition", each, at)
        for each in sources
        if frames("recognition", each, at) != frames("recognition", each, clean(at))
    ]


def reach(wildcards):
    """How far the stream's video is shifted: by its τ, by the delay, or not at all."""
    if recipe(wildcards.stream).cca == "delay":
        return recognition_settings(wildcards).delay
    return int(wildcards.stream.partition(".tau")[2] or 0)


def cepstra(wildcards):
    hears = "audio" in recipe(wildcards.stream).sources
    return recognition_settings(wildcards).cepstra if hears else None


def inner_folds(wildcards):
    return (
        recognition_settings(wildcards).inner_folds if RUN.config.protocol == "held_out" else None
    )


def windowed(at):
    return [f"cca_window.tau{tau}" for tau in recognition_settings(at).tau]


def trained(rule, stream, at, folds, also=()):
    """The outputs of `recognition_train` or `_tune`, which reads `also` some more settings."""
    variant = narrowed("recognition", at, {*stream_keys(stream), *also})
    return expand(rule.output[0], fold=folds, stream=stream, variant=variant)


def by_fold(output, stream, at, folds=FOLDS):
    """A stream's `model` or its `tuning_scores`. Among several τ, one is chosen for each fold."""
    if stream == "cca_window" and len(windowed(at)) > 1:
        chosen = getattr(rules.recognition_choose_tau.output, output)
        return expand(chosen, fold=folds, variant=narrowed("recognition", at, stream_keys(stream)))
    if stream == "cca_window":
        (stream,) = windowed(at)
    if output == "model":
        return trained(rules.recognition_train, stream, at, folds)
    return trained(rules.recognition_tune, stream, at, folds, also=["inner_folds"])


def by_tau(output, wildcards):
    return [by_fold(output, stream, wildcards, wildcards.fold)[0] for stream in windowed(wildcards)]


# Streams: `robust`, and a feature as one more stream for it.


def robust_models(at, folds):
    variant = narrowed("recognition", at, ROBUST_SETTINGS)
    return expand(rules.recognition_train_robust.output, fold=folds, variant=variant)


def robust_frames(source, modalities, at):
    """The frames of one of its three sources, if it uses them with these `modalities`."""
    needed = {"audio": {"audio"}, "video.around": {"video"}, "audio.around": {"audio", "video"}}
    return [frames("recognition", source, at)] if needed[source] <= set(modalities) else []


def tuning_frames(source, wildcards):
    return [
        path
        for at in clean_and_noisy(wildcards, wildcards.noise)
        for path in robust_frames(source, STREAMS[wildcards.stream].sources, at)
    ]


# Methods.


def scores(stream, at):
    sources, kind = recipe(stream).sources, recipe(stream).kind
    senses = frozenset().union(*(senses_of("recognition", source) for source in sources))
    at = shared("recognition", at, senses, stream_keys(stream))
    if kind == "feature":
        return rules.recognition_score_feature.output[0].format(source=sources[0], **at)
    scoring = rules.recognition_score_robust if kind == "robust" else rules.recognition_score
    return scoring.output[0].format(stream=stream, **at)


def tuning_scores(stream, at, noise="white"):
    """By fold."""
    chosen = {"fold": FOLDS, "variant": narrowed("recognition", at, stream_keys(stream))}
    if recipe(stream).kind == "feature":
        output = rules.recognition_train_feature.output.tuning_scores
        return expand(output, source=recipe(stream).sources, **chosen)
    if recipe(stream).kind == "robust":
        return expand(rules.recognition_tune_robust.output, stream=stream, noise=noise, **chosen)
    return by_fold("tuning_scores", stream, at)


def clean_scores_by_tau(at):
    return [scores(stream, clean(at)) for stream in windowed(at)]


def recognition_method(wildcards):
    return METHODS["recognition"][wildcards.method]


def method_scores(wildcards):
    """By stream and condition."""
    tested_in = conditions("recognition", entry_of("recognition", wildcards), wildcards.variant)
    return [
        scores(stream, at) for stream in recognition_method(wildcards).streams for at in tested_in
    ]


def method_tuning_scores(wildcards):
    """By stream and fold, if the fusion learns."""
    method = recognition_method(wildcards)
    streams = method.streams if method.fusion.learns else ()
    noise = method.fusion.tuning_noise
    return [path for stream in streams for path in tuning_scores(stream, wildcards, noise)]


def recognition_fusion_options(wildcards):
    return settings("recognition", *recognition_method(wildcards).fusion.settings)(wildcards)


@cache
def listed_scores():
    """The rows of scores.parquet: each file, by its stream's name and its condition."""
    found = {}
    for entry in RECOGNITION.entries:
        tested_in = conditions("recognition", entry, entry.variant)
        for stream in METHODS["recognition"][entry.method].streams:
            name = SWEEPS["recognition"].name(stream, entry.values, stream_keys(stream))
            for condition, at in zip(named_conditions("recognition"), tested_in):
                found[name, condition] = scores(stream, at)
    return found


def papers_tuning_scores():
    """Of those streams in the grid that `li` and `two_level` learn from."""
    return [
        path
        for stream, variant in USED_STREAMS
        if stream in ("audio", "video", "cca_window")
        for path in tuning_scores(stream, {"variant": variant})
    ]


def token_hours(wildcards):
    return RECOGNITION.item_hours


def million_decisions(wildcards):
    tokens = sum(speaker.items for speaker in RECOGNITION.speakers.values())
    return tokens * sum(entry.conditions for entry in RECOGNITION.entries) / 1e6
