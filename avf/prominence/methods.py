"""The tables of prominence's cues, streams and methods. A stream is one classifier's scores."""

from collections.abc import Iterable
from dataclasses import dataclass

from avf.parts import FUSIONS, Method, Modality

ACOUSTIC = ("duration", "loudness", "f0", "voicing", "emphasis")
VISUAL = ("nose", "mouth")
HEARD = ("loudness", "f0", "voicing", "emphasis", "pitch", "balance")  # noise changes these
CUES: dict[Modality, tuple[str, ...]] = {"audio": ACOUSTIC, "video": VISUAL}  # the paper's
LEARNED_CUES: dict[Modality, tuple[str, ...]] = {
    "audio": ("duration", "pitch", "balance"),
    "video": VISUAL,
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
    modality: Modality | None  # None for both, and for stored features
    rule: str = "classify"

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
    "learned_audio": Family(_singly(LEARNED_CUES["audio"], "learned_"), "audio", "learn"),
    "learned_video": Family(_singly(LEARNED_CUES["video"], "learned_"), "video", "learn"),
}
TAKEN_NAMES = {*FAMILIES, *HEARD, *(name for each in FAMILIES.values() for name in each.streams)}


def family_table(features: Iterable[str] = ()) -> dict[str, Family]:
    return FAMILIES | {name: Family(_singly([name]), None) for name in features}


def method(title: str, *streams: str, fusion: str = "product", of: str | None = None) -> Method:
    """`of` is the stored feature among the streams, if there is one."""
    table = {name: cues for family in FAMILIES.values() for name, cues in family.streams.items()}
    cues = {cue for stream in streams for cue in table.get(stream, ())}
    needs = frozenset(m for m in CUES if cues & {*CUES[m], *LEARNED_CUES[m]})
    return Method(title, streams, FUSIONS[fusion], needs, feature=of)


_AUDIO_FULL = (*ACOUSTIC, "audio_ff")
_AUDIO_EXTENDED = (*ACOUSTIC, *_ACOUSTIC_SETS)
_VIDEO_FULL = (*VISUAL, "video_ff")
_AV_EXTENDED = (*_AUDIO_EXTENDED, *_VIDEO_FULL, "av_ff")
_AUDIO_LEARNED = tuple(FAMILIES["learned_audio"].streams)
_VIDEO_LEARNED = tuple(FAMILIES["learned_video"].streams)
METHODS = {
    "audio_ff": method("Audio FF", "audio_ff"),
    "audio_fldf": method("Audio FLDF", *ACOUSTIC),
    "audio_fldf_full": method("Audio FLDF full", *_AUDIO_FULL),
    "audio_fldf_extended": method("Audio FLDF extended", *_AUDIO_EXTENDED),
    "audio_learned": method("Audio learned", *_AUDIO_LEARNED, fusion="learned"),
    "video_ff": method("Video FF", "video_ff"),
    "video_fldf": method("Video FLDF", *VISUAL),
    "video_fldf_full": method("Video FLDF full", *_VIDEO_FULL),
    "av_ff": method("AV FF", "av_ff"),
    "av_df": method("AV DF", "audio_ff", "video_ff"),
    "av_fldf": method("AV FLDF", *ACOUSTIC, *VISUAL),
    "av_fldf_full": method("AV FLDF full", *_AUDIO_FULL, *_VIDEO_FULL, "av_ff"),
    "av_fldf_extended": method("AV FLDF extended", *_AV_EXTENDED),
    "av_df_weighted": method("AV DF weighted", "audio_ff", "video_ff", fusion="weighted"),
    "av_fldf_extended_weighted": method(
        "AV FLDF extended weighted", *_AV_EXTENDED, fusion="weighted"
    ),
    "av_learned": method("AV learned", *_AUDIO_LEARNED, *_VIDEO_LEARNED, fusion="learned"),
}
SINGLE_CUES = {cue: method(title, cue) for cue, title in CUE_TITLES.items()}  # for features.csv


def method_table(features: Iterable[str] = ()) -> dict[str, Method]:
    """The built-in methods, and three for each of the user's stored features."""
    table = dict(METHODS)
    for name in features:
        table[name] = method(name, name, of=name)
        table[f"{name}_audio_fldf"] = method(f"{name} + audio FLDF", *ACOUSTIC, name, of=name)
        table[f"{name}_av_fldf"] = method(f"{name} + AV FLDF", *ACOUSTIC, *VISUAL, name, of=name)
    return table
