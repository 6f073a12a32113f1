"""What extractors see of an utterance or a token, and what they give. Times are seconds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from avf.rates import FRAME_RATE, HOP


class Timed(NamedTuple):
    """`values` is (frames, ...), and `times` has each frame's second from the clip's start."""

    times: np.ndarray
    values: np.ndarray


@dataclass
class MouthTrack:
    """An entry for each video frame. Where `match` is 0 there was no face: the frame is bridged."""

    times: np.ndarray
    lips: np.ndarray  # (frames, 32, 32) uint8
    dct: np.ndarray  # (frames, coefficients) of the mouth image, by rising frequency
    nose: np.ndarray  # (frames, 2), in eye distances
    match: np.ndarray


@dataclass
class Clip:
    """What a modality does not have is None."""

    sound: np.ndarray | None = None  # float32 at 16 kHz
    level: float | None = None  # of the clean speech, in dB
    track: MouthTrack | None = None
    stored: Timed | None = None  # the user's features

    def cut(self, span: Sequence[int]) -> "Clip":
        """The part with this first 10 ms frame and number of frames."""
        first, count = span
        part = replace(self)
        if self.sound is not None:
            samples = self.sound[first * HOP : (first + count) * HOP]
            missing = count * HOP - len(samples)
            part.sound = np.pad(samples, (0, missing)) if missing else samples
        if self.track:
            times, rows = _frames_within(self.track.times, first, count)
            part.track = MouthTrack(*(values[rows] for values in vars(self.track).values()))
            part.track.times = times
        if self.stored:
            times, rows = _frames_within(self.stored.times, first, count)
            part.stored = Timed(times, self.stored.values[rows])
        return part


def _frames_within(times: np.ndarray, first: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The new times and the indices of the frames in a span or, if there is none, the nearest."""
    times = times - first / FRAME_RATE
    rows = np.flatnonzero((times > -1e-6) & (times < count / FRAME_RATE + 1e-6))
    if not len(rows):
        rows = np.array([abs(times).argmin()])
    return times[rows], rows


def frame_times(count: int, rate: float = FRAME_RATE) -> np.ndarray:
    """The centres of `count` frames at `rate` Hz."""
    return (np.arange(count) + 0.5) / rate
