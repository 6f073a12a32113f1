"""The tables of recognition's streams and methods."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from avf.parts import EXTRACTORS, FUSIONS, MODALITIES, Extractor, Method

TUNING_SNRS = (20.0, 10.0, 0.0)  # of white noise, for fusions that learn


@dataclass(frozen=True)
class StreamRecipe:
    """The sources that a stream joins. `cca` names the setting that shifts the video for CCA."""

    sources: tuple[str, ...]
    cca: Literal["tau", "delay"] | None = None
    mllt: bool = False
    is_robust: bool = False  # it has rules of its own, and takes the sources that there are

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
    "robust": StreamRecipe((), is_robust=True),
}
SOURCES = {"audio": EXTRACTORS["mel"], "video": EXTRACTORS["lips"]}


def extractor_of(source: str) -> Extractor:
    """Any other source is one of the user's stored features."""
    return SOURCES.get(source, EXTRACTORS["stored"])


def stream_table(features: Iterable[str] = ()) -> dict[str, StreamRecipe]:
    table = dict(STREAMS)
    for name in features:
        table[name] = StreamRecipe((name,))
        table[f"{name}_ei"] = StreamRecipe(("audio", name), mllt=True)
    return table


def method_table(features: Iterable[str] = ()) -> dict[str, Method]:
    """The built-in methods, and three for each of the user's stored features."""
    recipes = stream_table(features)

    def method(title: str, *streams: str, fusion: str = "product", of: str | None = None) -> Method:
        sources = {source for stream in streams for source in recipes[stream].sources}
        needs = frozenset(modality for modality in MODALITIES if modality in sources)
        is_robust = any(recipes[stream].is_robust for stream in streams)
        return Method(title, streams, FUSIONS[fusion], needs, is_robust, feature=of)

    table = {
        "audio": method("Audio only", "audio"),
        "video": method("Video only", "video"),
        "ei": method("Early integration", "ei"),
        "ei_mllt": method("Early integration + MLLT", "ei_mllt"),
        "cca_delay": method("Delayed CCA", "cca_delay"),
        "cca_window": method("Windowed CCA", "cca_window"),
        "li": method("Late integration", "audio", "video", fusion="adaptive"),
        "two_level": method("Two-level association", "audio", "cca_window", fusion="adaptive"),
    }
    for name in features:
        table[name] = method(name, name, of=name)
        table[f"{name}_ei"] = method(f"{name} + audio, early", f"{name}_ei", of=name)
        late = f"{name} + audio, late"
        table[f"{name}_li"] = method(late, "audio", name, fusion="adaptive", of=name)
    return table | {"robust": method("Robust", "robust")}
