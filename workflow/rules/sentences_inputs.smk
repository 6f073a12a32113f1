# The grid of the sentences study, and what each of its jobs reads.

from avf.recognition.methods import StreamRecipe, component_setting, stream_table
from avf.sentences import methods as sentence_methods

SENTENCES = OUTLINES["sentences"]
SENTENCE_STREAMS = stream_table(FEATURES["sentences"], SENTENCES.modalities)
ALIGNED_BY = sentence_methods.aligned_by(SENTENCES.modalities)
ROBUST_SOURCES = SENTENCES.needs  # of the final model


def alignment(at, fold):
    variant = narrowed("sentences", at, sentence_methods.ALIGNMENT_SETTINGS)
    return rules.sentences_align.output[0].format(fold=fold, variant=variant)


def sentence_frames(sources, conditions):
    """By source, and then by condition."""
    return [frames("sentences", source, at) for source in sources for at in conditions]


def network_frames(wildcards):
    """The sound's network makes its own noise."""
    if wildcards.source == "audio":
        return sentence_frames(["audio"], [clean(wildcards)])
    return varied_frames("sentences", wildcards)


def trained_stream(recipe, at, fold, stream=None):
    keys = sentence_methods.stream_settings(recipe, FEATURES["sentences"])
    chosen = {"fold": fold, "variant": narrowed("sentences", at, keys)}
    if recipe.kind == "hmm":
        return rules.sentences_train.output[0].format(stream=stream, **chosen)
    if len(recipe.sources) == 1:
        return rules.sentences_train_network.output[0].format(source=recipe.sources[0], **chosen)
    return rules.sentences_train_robust.output[0].format(**chosen)


def robust_stream(sources, at, fold):
    return trained_stream(StreamRecipe(tuple(sources), kind="robust"), at, fold)


def stream_options(key):
    """The stream's `cepstra`, `components` or `tau`, if it has any."""

    def of_job(wildcards):
        recipe, chosen = SENTENCE_STREAMS[wildcards.stream], section("sentences", wildcards.variant)
        options = {"tau": chosen.tau} if recipe.cca else {}
        for source in recipe.sources:
            if source == "audio":
                options["cepstra"] = chosen.cepstra
            else:
                options["components"] = chosen.value_of(component_setting(source))
        return options.get(key)

    return of_job


def sentence_method(wildcards):
    return METHODS["sentences"][wildcards.method]


def method_models(wildcards):
    return [
        trained_stream(SENTENCE_STREAMS[stream], wildcards, wildcards.fold, stream)
        for stream in sentence_method(wildcards).streams
    ]


def method_sources(wildcards):
    recipes = [SENTENCE_STREAMS[stream] for stream in sentence_method(wildcards).streams]
    return sorted({source for recipe in recipes for source in recipe.sources})


def tested_frames(wildcards):
    tested_in = conditions("sentences", entry_of("sentences", wildcards), wildcards.variant)
    return sentence_frames(method_sources(wildcards), tested_in)


def held_out_frames(wildcards):
    tuned_in = clean_and_noisy(wildcards, sentence_method(wildcards).fusion.tuning_noise)
    return sentence_frames(method_sources(wildcards), tuned_in)


def grammar(at):
    return SENTENCES.grammars.get(section("sentences", at.get("variant", "")).grammar)


def all_hypotheses():
    """By method, and then by fold."""
    return [
        rules.sentences_decode.output[0].format(
            fold=fold, method=entry.method, variant=entry.variant
        )
        for entry in SENTENCES.entries
        for fold in SENTENCES.folds
    ]


def sentence_hours(wildcards):
    return SENTENCES.item_hours


SCORES_MB = 2500 + 15 * SENTENCES.vocabulary_size  # for the states' scores in the held-out speech
