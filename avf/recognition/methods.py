"""The table of recognition methods. Workflow, validation and report all read it."""

from collections.abc import Iterable
from dataclasses import dataclass

TUNING_SNRS = (20.0, 10.0, 0.0)  # of white noise, for the weight network


@dataclass(frozen=True)
class Recipe:
    """A stream: its feature sources, and the setting (`tau`, `delay`) that shifts the video."""

    sources: tuple[str, ...]
    cca: str | None = None
    mllt: bool = False

    def lags(self, reach: int = 0) -> dict[str, list[int]]:
        shifts = {"tau": list(range(-reach, reach + 1)), "delay": [-reach]}.get(self.cca or "", [0])
        return {source: shifts if source == "video" else [0] for source in self.sources}


@dataclass(frozen=True)
class Method:
    """One stream, or two that the weight network fuses. `robust` makes its own."""

    title: str
    streams: tuple[str, ...]
    needs: frozenset[str]
    feature: str | None = None  # the user's own, if the method uses one


_BOTH = ("audio", "video")
STREAMS = {
    "audio": Recipe(("audio",)),
    "video": Recipe(("video",)),
    "ei": Recipe(_BOTH),
    "ei_mllt": Recipe(_BOTH, mllt=True),
    "cca_delay": Recipe(_BOTH, "delay", mllt=True),
    "cca_window": Recipe(_BOTH, "tau", mllt=True),
}
_METHODS = {
    "audio": ("Audio only", ("audio",)),
    "video": ("Video only", ("video",)),
    "ei": ("Early integration", ("ei",)),
    "ei_mllt": ("Early integration + MLLT", ("ei_mllt",)),
    "cca_delay": ("Delayed CCA", ("cca_delay",)),
    "cca_window": ("Windowed CCA", ("cca_window",)),
    "li": ("Late integration", ("audio", "video")),
    "two_level": ("Two-level association", ("audio", "cca_window")),
}


def stream_table(features: Iterable[str] = ()) -> dict[str, Recipe]:
    table = dict(STREAMS)
    for name in features:
        table |= {name: Recipe((name,)), f"{name}_ei": Recipe(("audio", name), mllt=True)}
    return table


def method_table(features: Iterable[str] = ()) -> dict[str, Method]:
    """The built-in methods, and three for each of the user's own features."""
    streams = stream_table(features)

    def method(title: str, own: tuple[str, ...], feature: str | None = None) -> Method:
        sources = {source for stream in own for source in streams[stream].sources}
        return Method(title, own, frozenset(_BOTH) & sources, feature)

    table = {name: method(title, own) for name, (title, own) in _METHODS.items()}
    for name in features:
        table[name] = method(name, (name,), name)
        table[f"{name}_ei"] = method(f"{name} + audio, early", (f"{name}_ei",), name)
        table[f"{name}_li"] = method(f"{name} + audio, late", ("audio", name), name)
    return table | {"robust": Method("Robust", ("robust",), frozenset())}
