"""What decoding, tracking and alignment make of an utterance. Times are seconds from its start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from avf.archive import Archives
from avf.audio.band import Band
from avf.clip import Clip, MouthTrack
from avf.corpus.words import Word

Span = tuple[float, float]


@dataclass
class Fault:
    """Why a clip cannot be used."""

    reason: str


@dataclass
class Sound:
    samples: np.ndarray  # float32 at 16 kHz, without rumble
    level: float  # of the active speech, in dB
    speech: Span
    recorded: Span  # without the digital silence around it
    token: Span  # the speech, as found within `recorded`
    longest_pause: float
    tones: list[Span]
    kind: str  # "voiced", "unvoiced" or "tones"
    band: Band
    sketch: list[float]


@dataclass
class Tracked:
    track: MouthTrack
    sketch: list[float]


@dataclass
class Aligned:
    words: list[Word]


@dataclass
class Decoded:
    """The records of some utterances, by id. An utterance has those that its study needs."""

    sounds: Mapping[str, Sound | Fault] = field(default_factory=dict)
    pictures: Mapping[str, Tracked | Fault] = field(default_factory=dict)
    alignments: Mapping[str, Aligned | Fault] = field(default_factory=dict)

    @classmethod
    def from_files(
        cls, sounds: Sequence[Path] = (), tracks: Sequence[Path] = (), aligned: Sequence[Path] = ()
    ) -> "Decoded":
        return cls(
            Archives(sounds, Sound | Fault),
            Archives(tracks, Tracked | Fault),
            Archives(aligned, Aligned | Fault),
        )

    def clip(self, name: str) -> Clip:
        """With those of the utterance's modalities that have no fault."""
        clip = Clip(name=name)
        if isinstance(sound := self.sounds.get(name), Sound):
            clip.sound, clip.level = sound.samples, sound.level
        if isinstance(picture := self.pictures.get(name), Tracked):
            track = picture.track
            clip.times, clip.mouths, clip.nose = track.times, track.mouths, track.nose
            clip.lips, clip.dct = track.lips, track.dct
        return clip
