"""The tables of prominence's cues, streams and methods. A stream is one classifier's scores."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from avf.parts import (
    FUSIONS,
    MODALITIES,
    Extractor,
    Fusion,
    Method,
    Modality,
    OwnParts,
    extraction_settings,
    modalities_in,
)
from avf.prominence import Role

Features = Mapping[str, Extractor]  # the user's, by name
NO_FEATURES: Features = {}
ACOUSTIC = ("duration", "loudness", "f0", "voicing", "emphasis")
VISUAL = ("nose", "mouth")
# Noise changes these.
HEARD = ("loudness", "f0", "voicing", "emphasis", "pitch", "balance", "shape")
CUES: dict[Modality, tuple[str, ...]] = {"audio": ACOUSTIC, "video": VISUAL}  # the paper's
LEARNED_CUES: dict[Modality, tuple[str, ...]] = {
    "audio": ("duration", "pitch", "balance"),
    "video": VISUAL,
}
CUE_SETTINGS = {
    "duration": set(),
    **{cue: {"band", "audio_contour"} for cue in ACOUSTIC[1:]},
    "pitch": {"band"},
    "balance": {"band"},
    "shape": {"band"},
    "nose": {"video_contour"},
    "mouth": {"video_contour", "dct_size"},
}
CUE_TITLES = {
    "duration": "Duration",
    "loudness": "Loudness",
    "f0": "f0",
    "voicing": "Voicing",
    "emphasis": "Spectral emphasis",
    "nose": "Nose position",
    "mouth": "Mouth DCT",
}


@dataclass(frozen=True)
class Family:
    """Streams that share a job, each with its cues. `rule` is the rule that scores them."""

    streams: dict[str, tuple[str, ...]]
    modality: Modality | None  # None for both, and for the user's features
    rule: str = "classify"
    role: Role = "paper"

    @property
    def cues(self) -> set[str]:
        return {cue for cues in self.streams.values() for cue in cues}


def _singly(cues: Iterable[str], prefix: str = "") -> dict[str, tuple[str, ...]]:
    return {prefix + cue: (cue,) for cue in cues}


_ACOUSTIC_SETS = {
    "audio_ff": ACOUSTIC,
    "without_f0": tuple(cue for cue in ACOUSTIC if cue != "f0"),
    "without_loudness": tuple(cue for cue in ACOUSTIC if cue != "loudness"),
}
FAMILIES = {
    "duration": Family(_singly(["duration"]), "audio"),
    "audio": Family(_singly(ACOUSTIC[1:]) | _ACOUSTIC_SETS, "audio"),
    "video": Family(_singly(VISUAL) | {"video_ff": VISUAL}, "video"),
    "av": Family({"av_ff": ACOUSTIC + VISUAL}, None),
    "learned_svm": Family(
        {"learned_svm": (*LEARNED_CUES["audio"], "shape")}, "audio", role="blind"
    ),
    "learned_audio": Family(_singly(LEARNED_CUES["audio"], "learned_"), "audio", "learn", "aware"),
    "learned_video": Family(_singly(LEARNED_CUES["video"], "learned_"), "video", "learn", "aware"),
    "audio_unsupervised": Family({"audio_unsupervised": ("f0",)}, "audio", "unsupervised", "blind"),
}
TAKEN_NAMES = {*FAMILIES, *HEARD, *(name for each in FAMILIES.values() for name in each.streams)}


def family_table(features: Iterable[str] = ()) -> dict[str, Family]:
    table = dict(FAMILIES)
    for name in features:
        table[name] = Family(_singly([name]), None)
        table[f"{name}.learned"] = Family({f"{name}.learned": (name,)}, None, "learn", "aware")
        table[f"{name}.means"] = Family({f"{name}.means": (name,)}, None, "learn", "blind")
    return table


def family_of(stream: str, families: Mapping[str, Family]) -> Family:
    return next(family for family in families.values() if stream in family.streams)


def stream_names(features: Features) -> list[str]:
    """The paper's SVMs, whose scores are log odds."""
    families = family_table(features).values()
    return [name for family in families if family.role == "paper" for name in family.streams]


def cue_settings(cues: Iterable[str], features: Features) -> set[str]:
    """Those that change the cues' values."""
    keys: set[str] = set()
    for cue in cues:
        if cue in features:
            keys |= {"video_contour", f"features.{cue}.components"}
            keys |= extraction_settings(cue, features[cue])
        else:
            keys |= CUE_SETTINGS[cue]
    return keys


def family_settings(family: Family, cues: Iterable[str], features: Features) -> set[str]:
    """Those that change the scores of the family's streams on these `cues`."""
    if family.rule == "unsupervised":
        return set()
    searched = {"c", "gamma"} if family.rule == "classify" else set()
    return cue_settings(cues, features) | searched | {"inner_folds"}


def method(
    title: str, *streams: str, fusion: Fusion = FUSIONS["product"], features: Features = NO_FEATURES
) -> Method:
    cues: set[str] = set()
    keys: set[str] = set()
    for family in family_table(features).values():
        for stream in family.streams.keys() & streams:
            cues.update(family.streams[stream])
            keys |= family_settings(family, family.streams[stream], features)
    needs = {m for m in CUES if cues & {*CUES[m], *LEARNED_CUES[m]}}
    used = cues & features.keys()
    needs = needs.union(*(modalities_in(features[name].modality) for name in used))
    return Method(title, streams, fusion, frozenset(needs), frozenset(keys), frozenset(used))


_AUDIO_FULL = (*ACOUSTIC, "audio_ff")
_AUDIO_EXTENDED = (*ACOUSTIC, *_ACOUSTIC_SETS)
_VIDEO_FULL = (*VISUAL, "video_ff")
_AV_EXTENDED = (*_AUDIO_EXTENDED, *_VIDEO_FULL, "av_ff")
_PAPERS_BEST = {"audio": _AUDIO_EXTENDED, "video": _VIDEO_FULL, "audio+video": _AV_EXTENDED}


def learned_streams(modalities: Collection[str]) -> list[str]:
    """The SVMs come first: those of the paper's fullest fusion, and one more for the sound."""
    streams = list(_PAPERS_BEST.get("+".join(sorted(modalities)), ()))
    if "audio" in modalities:
        streams.append("learned_svm")
    for modality in sorted(modalities):
        streams += FAMILIES[f"learned_{modality}"].streams
    return streams


METHODS = {
    "audio_ff": method("Audio FF", "audio_ff"),
    "audio_fldf": method("Audio FLDF", *ACOUSTIC),
    "audio_fldf_full": method("Audio FLDF full", *_AUDIO_FULL),
    "audio_fldf_extended": method("Audio FLDF extended", *_AUDIO_EXTENDED),
    "audio_learned": method(
        "Audio learned", *learned_streams(["audio"]), fusion=FUSIONS["learned"]
    ),
    "audio_unsupervised": method("Audio unsupervised", "audio_unsupervised"),
    "video_ff": method("Video FF", "video_ff"),
    "video_fldf": method("Video FLDF", *VISUAL),
    "video_fldf_full": method("Video FLDF full", *_VIDEO_FULL),
    "av_ff": method("AV FF", "av_ff"),
    "av_df": method("AV DF", "audio_ff", "video_ff"),
    "av_fldf": method("AV FLDF", *ACOUSTIC, *VISUAL),
    "av_fldf_full": method("AV FLDF full", *_AUDIO_FULL, *_VIDEO_FULL, "av_ff"),
    "av_fldf_extended": method("AV FLDF extended", *_AV_EXTENDED),
    "av_df_weighted": method("AV DF weighted", "audio_ff", "video_ff", fusion=FUSIONS["weighted"]),
    "av_fldf_extended_weighted": method(
        "AV FLDF extended weighted", *_AV_EXTENDED, fusion=FUSIONS["weighted"]
    ),
    "av_learned": method("AV learned", *learned_streams(MODALITIES), fusion=FUSIONS["learned"]),
}
SINGLE_CUES = {cue: method(title, cue) for cue, title in CUE_TITLES.items()}  # for features.csv


def method_table(own: OwnParts, modalities: Collection[str]) -> dict[str, Method]:
    """The built-in methods, four for each of the user's features, and the user's fusions."""
    table, of_user = dict(METHODS), partial(method, features=own.features)
    for name in own.features:
        table[name] = of_user(name, name)
        table[f"{name}_audio_fldf"] = of_user(f"{name} + audio FLDF", *ACOUSTIC, name)
        table[f"{name}_av_fldf"] = of_user(f"{name} + AV FLDF", *ACOUSTIC, *VISUAL, name)
        table[f"{name}_learned"] = of_user(
            f"{name} + learned",
            *learned_streams(modalities),
            f"{name}.learned",
            f"{name}.means",
            fusion=FUSIONS["learned"],
        )
    for name, rule in own.fusions.items():
        table[name] = of_user(name, *rule.streams, fusion=rule.fusion)
    return table
