"""The table of prominence methods. Workflow, validation and report all read it."""

from collections.abc import Iterable
from dataclasses import dataclass

ACOUSTIC = ("duration", "loudness", "f0", "voicing", "emphasis")
VISUAL = ("nose", "mouth")
CUE_TITLES = {
    "duration": "Duration",
    "loudness": "Loudness",
    "f0": "f0",
    "voicing": "Voicing",
    "emphasis": "Spectral emphasis",
    "nose": "Nose position",
    "mouth": "Mouth DCT",
}
# One SVM for each of these feature sets. The sets of a family share a job and their distances.
FAMILIES: dict[str, dict[str, tuple[str, ...]]] = {
    "duration": {"duration": ("duration",)},
    "audio": {
        **{cue: (cue,) for cue in ACOUSTIC[1:]},
        "audio_ff": ACOUSTIC,
        "without_f0": tuple(cue for cue in ACOUSTIC if cue != "f0"),
        "without_loudness": tuple(cue for cue in ACOUSTIC if cue != "loudness"),
    },
    "video": {**{cue: (cue,) for cue in VISUAL}, "video_ff": VISUAL},
    "av": {"av_ff": ACOUSTIC + VISUAL},
}
# The learned methods' linear scorers, one for each cue.
LEARNED = {
    "learned_audio": {f"learned_{cue}": (cue,) for cue in ("duration", "pitch", "balance")},
    "learned_video": {f"learned_{cue}": (cue,) for cue in VISUAL},
}


@dataclass(frozen=True)
class Method:
    """The classifiers whose scores are fused, and how: `product`, `weighted` or `learned`."""

    title: str
    audio: tuple[str, ...] = ()
    video: tuple[str, ...] = ()
    joint: tuple[str, ...] = ()
    rule: str = "product"
    feature: str | None = None  # the user's own, if the method uses one

    @property
    def sets(self) -> tuple[str, ...]:
        return self.audio + self.video + self.joint

    @property
    def needs(self) -> set[str]:
        both = "av_ff" in self.joint
        return {name for name in ("audio", "video") if both or getattr(self, name)}


_AUDIO_FULL = (*ACOUSTIC, "audio_ff")
_EXTENDED = (*_AUDIO_FULL, "without_f0", "without_loudness")
_VIDEO_FULL = (*VISUAL, "video_ff")
METHODS = {
    "audio_ff": Method("Audio FF", ("audio_ff",)),
    "audio_fldf": Method("Audio FLDF", ACOUSTIC),
    "audio_fldf_full": Method("Audio FLDF full", _AUDIO_FULL),
    "audio_fldf_extended": Method("Audio FLDF extended", _EXTENDED),
    "audio_learned": Method("Audio learned", tuple(LEARNED["learned_audio"]), rule="learned"),
    "video_ff": Method("Video FF", video=("video_ff",)),
    "video_fldf": Method("Video FLDF", video=VISUAL),
    "video_fldf_full": Method("Video FLDF full", video=_VIDEO_FULL),
    "av_ff": Method("AV FF", joint=("av_ff",)),
    "av_df": Method("AV DF", ("audio_ff",), ("video_ff",)),
    "av_fldf": Method("AV FLDF", ACOUSTIC, VISUAL),
    "av_fldf_full": Method("AV FLDF full", _AUDIO_FULL, _VIDEO_FULL, ("av_ff",)),
    "av_fldf_extended": Method("AV FLDF extended", _EXTENDED, _VIDEO_FULL, ("av_ff",)),
    "av_df_weighted": Method("AV DF weighted", ("audio_ff",), ("video_ff",), rule="weighted"),
    "av_fldf_extended_weighted": Method(
        "AV FLDF extended weighted", _EXTENDED, _VIDEO_FULL, ("av_ff",), "weighted"
    ),
    "av_learned": Method(
        "AV learned",
        tuple(LEARNED["learned_audio"]),
        tuple(LEARNED["learned_video"]),
        rule="learned",
    ),
}


def method_table(features: Iterable[str] = ()) -> dict[str, Method]:
    """The built-in methods, and three for each of the user's own features."""
    table = dict(METHODS)
    for name in features:
        table[name] = Method(name, joint=(name,), feature=name)
        table[f"{name}_audio_fldf"] = Method(
            f"{name} + audio FLDF", ACOUSTIC, joint=(name,), feature=name
        )
        table[f"{name}_av_fldf"] = Method(
            f"{name} + AV FLDF", ACOUSTIC, VISUAL, (name,), feature=name
        )
    return table
