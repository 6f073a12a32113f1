"""What each fused method is without the picture. Only such a pair shows what video adds."""

from collections.abc import Mapping, Sequence

from avf.parts import FUSIONS, Extractor, Method
from avf.prominence.methods import FAMILIES
from avf.sweeps import Entry

# What is left of the streams that see and hear, and the streams of which nothing is.
HEARD_PART = {
    **dict.fromkeys(["ei", "ei_mllt", "cca_delay", "cca_window"], "audio"),
    "robust": "robust_audio",
    "av_ff": "audio_ff",
}
SEEN = {
    "video",
    "robust_video",
    *(name for each in FAMILIES.values() if each.modality == "video" for name in each.streams),
}


def audio_form(
    method: Method, table: Mapping[str, Method], features: Mapping[str, Extractor]
) -> str | None:
    """The first method in the `table` that has this one's rule and streams, less the picture."""
    if "video" not in method.needs:
        return None
    seen = {name for name in method.features if features[name].modality == "video"}
    parts = HEARD_PART | {f"{name}_ei": "audio" for name in seen}
    kept = (name for name in method.streams if name.partition(".")[0] not in SEEN | seen)
    heard = {parts.get(name, name) for name in kept}
    # Rules differ only where there are streams to fuse. Without video, λ has nothing to weight.
    rule = FUSIONS["product"] if method.fusion == FUSIONS["weighted"] else method.fusion
    for name, other in table.items():
        is_fused_alike = len(heard) == 1 or other.fusion.function == rule.function
        if "video" not in other.needs and set(other.streams) == heard and is_fused_alike:
            return name
    return None


def audio_forms(
    entries: Sequence[Entry], table: Mapping[str, Method], features: Mapping[str, Extractor]
) -> dict[str, str]:
    """By the entries' names, where both are tested. In a sweep, the two have the same values."""
    pairs = {}
    for entry in entries:
        form = audio_form(table[entry.method], table, features)
        for other in entries:
            if other.method == form and other.values.items() <= entry.values.items():
                pairs[entry.name] = other.name
    return pairs
