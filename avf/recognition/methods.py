"""The tables of recognition's sources, streams and methods."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from avf.parts import (
    EXTRACTORS,
    FUSIONS,
    MODALITIES,
    Extractor,
    Fusion,
    Method,
    OwnParts,
    extraction_settings,
    modalities_in,
)

Features = Mapping[str, Extractor]  # the user's, by name
# The sources of a token's frames. Those around it tell `robust` how late the picture is.
SOURCES = {
    "audio": EXTRACTORS["mel"],
    "video": EXTRACTORS["lips"],
    "audio.around": EXTRACTORS["mel"],
    "video.around": EXTRACTORS["lips"],
}
ROBUST_SETTINGS = {"padding", "band", "states_per_phone", "lexicon", "epochs", "inner_folds"}


@dataclass(frozen=True)
class StreamRecipe:
    """The sources that a stream joins. `cca` names the setting that shifts the video for CCA.

    Each `kind` has its own rules: the papers' HMMs, `robust`, and a feature as a stream for that.
    """

    sources: tuple[str, ...]
    cca: Literal["tau", "delay"] | None = None
    mllt: bool = False
    kind: Literal["hmm", "robust", "feature"] = "hmm"

    def lags(self, reach: int = 0) -> dict[str, list[int]]:
        """For each source, the frames around a moment that the stream sees."""
        lags = {source: [0] for source in self.sources}
        if self.cca == "tau":
            lags["video"] = list(range(-reach, reach + 1))
        elif self.cca == "delay":
            lags["video"] = [-reach]
        return lags


STREAMS = {
    "audio": StreamRecipe(("audio",)),
    "video": StreamRecipe(("video",)),
    "ei": StreamRecipe(MODALITIES),
    "ei_mllt": StreamRecipe(MODALITIES, mllt=True),
    "cca_delay": StreamRecipe(MODALITIES, "delay", mllt=True),
    "cca_window": StreamRecipe(MODALITIES, "tau", mllt=True),
    "robust_audio": StreamRecipe(("audio",), kind="robust"),
    "robust_video": StreamRecipe(("video",), kind="robust"),
}


def stream_table(features: Features, modalities: Collection[str]) -> dict[str, StreamRecipe]:
    """`robust` takes the `modalities` that the corpus has."""
    table = STREAMS | {"robust": StreamRecipe(tuple(modalities), kind="robust")}
    for name in features:
        table[name] = StreamRecipe((name,))
        table[f"{name}_ei"] = StreamRecipe(("audio", name), mllt=True)
        table[f"{name}.robust"] = StreamRecipe((name,), kind="feature")
    return table


def stream_names(features: Features) -> list[str]:
    table = stream_table(features, MODALITIES)
    return [name for name, recipe in table.items() if recipe.kind != "feature"]


def source_settings(source: str, features: Features) -> set[str]:
    """Those that change a source's frames."""
    return {"padding"} | extraction_settings(source, {**SOURCES, **features}[source])


def component_setting(source: str) -> str:
    return "lip_components" if source == "video" else f"features.{source}.components"


def stream_settings(recipe: StreamRecipe, features: Features) -> set[str]:
    """Those that change a stream's scores."""
    if recipe.kind == "robust":
        return ROBUST_SETTINGS
    keys = {key for source in recipe.sources for key in source_settings(source, features)}
    if recipe.kind == "feature":
        return keys | {"inner_folds"}
    keys |= {"cepstra" if name == "audio" else component_setting(name) for name in recipe.sources}
    return keys | {"mixtures", "states_per_phone", "lexicon", *filter(None, [recipe.cca])}


def method_table(own: OwnParts, modalities: Collection[str]) -> dict[str, Method]:
    """The built-in methods, four for each of the user's features, and the user's fusions."""
    recipes, extractors = stream_table(own.features, modalities), {**SOURCES, **own.features}

    def method(
        title: str, *streams: str, fusion: Fusion = FUSIONS["product"], is_default: bool = True
    ) -> Method:
        sources = {source for stream in streams for source in recipes[stream].sources}
        if "robust_video" in streams and "audio" in modalities:
            sources.add("audio")  # it is trained as in `robust`, on states that the sound aligns
        needs = frozenset().union(*(modalities_in(extractors[name].modality) for name in sources))
        keys = {key for stream in streams for key in stream_settings(recipes[stream], own.features)}
        keys |= {"inner_folds", *fusion.settings} if fusion.learns else set()
        features = frozenset(sources & own.features.keys())
        return Method(title, streams, fusion, needs, frozenset(keys), features, is_default)

    adaptive, has_both = FUSIONS["adaptive"], len(modalities) > 1
    table = {
        "audio": method("Audio only", "audio"),
        "video": method("Video only", "video"),
        "ei": method("Early integration", "ei"),
        "ei_mllt": method("Early integration + MLLT", "ei_mllt"),
        "cca_delay": method("Delayed CCA", "cca_delay"),
        "cca_window": method("Windowed CCA", "cca_window"),
        "li": method("Late integration", "audio", "video", fusion=adaptive),
        "two_level": method("Two-level association", "audio", "cca_window", fusion=adaptive),
    }
    for name in own.features:
        table[name] = method(name, name)
        table[f"{name}_ei"] = method(f"{name} + audio, early", f"{name}_ei")
        table[f"{name}_li"] = method(f"{name} + audio, late", "audio", name, fusion=adaptive)
        table[f"{name}_robust"] = method(
            f"{name} + robust", "robust", f"{name}.robust", fusion=FUSIONS["reliability"]
        )
    for name, rule in own.fusions.items():
        table[name] = method(name, *rule.streams, fusion=rule.fusion)
    return table | {
        "robust_audio": method("Robust, audio only", "robust_audio", is_default=has_both),
        "robust_video": method("Robust, video only", "robust_video", is_default=has_both),
        "robust": method("Robust", "robust"),
    }
