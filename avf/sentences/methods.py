"""The table of the methods for sentences: those for words, on streams that score states."""

from collections.abc import Collection
from dataclasses import replace

from avf.audio import MADE_UP
from avf.parts import FUSIONS, Method, Modality, OwnParts
from avf.recognition import methods as words
from avf.recognition.methods import Features, StreamRecipe, component_setting, source_settings

FOR_WORDS_ONLY = ("ei_mllt", "cca_delay")
ALIGNMENT_SETTINGS = {"band", "state_length"}


def stream_names(features: Features) -> list[str]:
    return [name for name in words.stream_names(features) if name not in FOR_WORDS_ONLY]


def aligned_by(modalities: Collection[str]) -> Modality:
    return "audio" if "audio" in modalities else "video"


def stream_settings(recipe: StreamRecipe, features: Features) -> set[str]:
    """Those that change a stream's models."""
    keys = {key for source in recipe.sources for key in source_settings(source, features)}
    keys |= {*ALIGNMENT_SETTINGS, "inner_folds"}
    if recipe.kind != "hmm":
        return keys | {"epochs"}
    keys |= {"cepstra" if name == "audio" else component_setting(name) for name in recipe.sources}
    return keys | {"mixtures", *filter(None, [recipe.cca])}


def method_table(own: OwnParts, modalities: Collection[str]) -> dict[str, Method]:
    recipes, table = words.stream_table(own.features, modalities), {}
    for name, method in words.method_table(own, modalities).items():
        fusion, streams = method.fusion, [recipes[stream] for stream in method.streams]
        if name not in own.fusions:
            fusion = FUSIONS["frame_weights"] if fusion.learns else fusion
            if streams[0].kind != "hmm":  # it never hears a test noise
                fusion = replace(fusion, tuning_noise=MADE_UP)
        keys = {key for recipe in streams for key in stream_settings(recipe, own.features)}
        needs = method.needs | {aligned_by(modalities)}
        table[name] = replace(
            method, fusion=fusion, needs=needs, settings=frozenset({*keys, "grammar"})
        )
    return {name: method for name, method in table.items() if name not in FOR_WORDS_ONLY}
