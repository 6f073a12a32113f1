"""What extractors and degradations see of an utterance or a token. Times are seconds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from avf.rates import FRAME_RATE, HOP, RATE

PER_VIDEO_FRAME = ("mouths", "nose", "lips", "dct")


class Timed(NamedTuple):
    """`values` is (frames, ...), and `times` has each frame's second from the clip's start."""

    times: np.ndarray
    values: np.ndarray

    def cut(self, start: float, end: float) -> "Timed":
        """The frames from `start` to `end`, timed from `start`."""
        rows = rows_within(self.times, start, end)
        return Timed(self.times[rows] - start, self.values[rows])


@dataclass
class MouthTrack:
    """An entry for each video frame. Where `match` is 0 there was no face: the frame is bridged."""

    times: np.ndarray
    mouths: np.ndarray | None  # large, so kept only where they are needed
    lips: np.ndarray
    dct: np.ndarray
    nose: np.ndarray
    match: np.ndarray


@dataclass
class Clip:
    """What a modality does not have is None."""

    sound: np.ndarray | None = None  # float32 at 16 kHz
    mouths: np.ndarray | None = None  # (frames, 96, 96) uint8
    times: np.ndarray | None = None  # (frames,), rising
    nose: np.ndarray | None = None  # (frames, 2), in eye distances
    level: float | None = None  # of the clean speech, in dB
    # These two are made from `mouths`, and stand in for them while they are unchanged.
    lips: np.ndarray | None = None  # (frames, 32, 32) uint8
    dct: np.ndarray | None = None  # (frames, coefficients), by rising frequency
    stored: Timed | None = None  # the user's features
    name: str = ""  # for messages

    @property
    def duration(self) -> float:
        if self.sound is not None:
            return len(self.sound) / RATE
        assert self.times is not None
        return float(self.times[-1])

    def cut(self, span: Sequence[int], margin: int = 0) -> "Clip":
        """The part with this first 10 ms frame and number of frames, and `margin` frames around.

        It begins `min(margin, first)` frames before the span.
        """
        first, last = max(span[0] - margin, 0), span[0] + span[1] + margin
        start, end = first / FRAME_RATE, last / FRAME_RATE
        part = replace(self, name=f"{self.name} ({start:.2f} to {end:.2f} s)")
        if self.sound is not None:
            samples = self.sound[first * HOP : last * HOP]
            missing = (last - margin - first) * HOP - len(samples)
            part.sound = np.pad(samples, (0, missing)) if missing > 0 else samples
        if self.times is not None:
            rows = rows_within(self.times, start, end)
            part.times = self.times[rows] - start
            for field in PER_VIDEO_FRAME:
                if (values := getattr(self, field)) is not None:
                    setattr(part, field, values[rows])
        if self.stored:
            part.stored = self.stored.cut(start, end)
        return part

    def only(self, modalities: Collection[str]) -> "Clip":
        """What a user's function sees."""
        part = Clip()
        if "audio" in modalities:
            part.sound, part.level = self.sound, self.level
        if "video" in modalities:
            part.mouths, part.times, part.nose = self.mouths, self.times, self.nose
        return part


def rows_within(times: np.ndarray, start: float, end: float) -> slice:
    """The frames from `start` to `end` or, if there is none, the one nearest to `start`."""
    first, last = np.searchsorted(times, [start - 1e-6, end + 1e-6])
    if first == last:
        first = abs(times - start).argmin()
        last = first + 1
    return slice(first, last)


def frame_times(count: int, rate: float = FRAME_RATE) -> np.ndarray:
    """The centres of `count` frames at `rate` Hz."""
    return (np.arange(count) + 0.5) / rate
