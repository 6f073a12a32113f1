"""The papers' feature vectors, and how a token is cut from its utterance."""

from collections.abc import Sequence

import numpy as np

from avf.audio.mfcc import cepstra
from avf.frames import Frames
from avf.rates import FRAME_RATE, RATE

AUDIO_DELTA_REACH = 2
VIDEO_DELTA_REACH = 4  # one video frame at 25 fps
Timed = tuple[np.ndarray, np.ndarray]  # seconds from the token's start, and a frame for each


def padded_span(
    start: float, end: float, padding: float, within: Sequence[float]
) -> tuple[int, int]:
    """A token's first 10 ms frame and its number of frames. All arguments are seconds."""
    last = max(int(within[1] * FRAME_RATE + 1e-6), 1)
    first = min(round(max(start - padding, within[0]) * FRAME_RATE), last - 1)
    return first, max(min(round((end + padding) * FRAME_RATE), last) - first, 1)


def cut_sound(samples: np.ndarray, span: Sequence[int]) -> np.ndarray:
    hop = RATE // FRAME_RATE
    part = samples[span[0] * hop : (span[0] + span[1]) * hop]
    return np.pad(part, (0, missing)) if (missing := span[1] * hop - len(part)) else part


def cut_frames(times: np.ndarray, frames: np.ndarray, span: Sequence[int]) -> Timed:
    """The frames within the span or, if there is none, the nearest one."""
    times = times - span[0] / FRAME_RATE
    inside = np.flatnonzero((times > -1e-6) & (times < span[1] / FRAME_RATE + 1e-6))
    chosen = inside if len(inside) else [abs(times).argmin()]
    return times[chosen], frames[chosen]


def audio_features(log_mel: Frames, *, order: int = 12, energy: bool = False) -> Frames:
    """MFCCs less their mean over the token, and deltas."""
    coefficients = cepstra(log_mel.data, order=order)[:, 0 if energy else 1 :]
    return log_mel.like(coefficients).centred().with_deltas(AUDIO_DELTA_REACH)
