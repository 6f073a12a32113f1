"""The papers' feature vectors, and where a token lies in its utterance."""

from collections.abc import Sequence

from avf.audio.mfcc import cepstra
from avf.frames import Frames
from avf.rates import FRAME_RATE

AUDIO_DELTA_REACH = 2
VIDEO_DELTA_REACH = 4  # one video frame at 25 fps


def padded_span(span: Sequence[float], padding: float, within: Sequence[float]) -> tuple[int, int]:
    """A token's first 10 ms frame and its number of frames. All arguments are seconds."""
    start, end = span
    limit = max(int(within[1] * FRAME_RATE + 1e-6), 1)
    first = min(round(max(start - padding, within[0]) * FRAME_RATE), limit - 1)
    last = min(round((end + padding) * FRAME_RATE), limit)
    return first, max(last - first, 1)


def audio_features(log_mel: Frames, *, order: int = 12, energy: bool = False) -> Frames:
    """MFCCs less their mean over the token, and deltas."""
    coefficients = cepstra(log_mel.data, order=order)[:, 0 if energy else 1 :]
    return log_mel.like(coefficients).centred().with_deltas(AUDIO_DELTA_REACH)
