"""The words' acoustic features, from an utterance's samples."""

import numpy as np

from avf.audio.pitch import PitchRange, pitch_range
from avf.audio.prosody import contours
from avf.prominence.functionals import describe
from avf.rates import FRAME_RATE, RATE

MARGIN = 0.1  # seconds analysed before the first word and after the last


def spoken_part(samples: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, float]:
    """The samples around the words, and the time of the first of them."""
    first = max(round((spans[0, 0] - MARGIN) * RATE), 0)
    return samples[first : round((spans[-1, 1] + MARGIN) * RATE)], first / RATE


def timed_contours(
    samples: np.ndarray, spans: np.ndarray, limits: PitchRange | None
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Without the speaker's pitch `limits`, they are taken from this utterance."""
    part, start = spoken_part(samples, spans)
    curves = contours(part, limits or pitch_range([part]))
    return start + (np.arange(len(curves["f0"])) + 0.5) / FRAME_RATE, curves


def acoustic_features(
    samples: np.ndarray, spans: np.ndarray, limits: PitchRange | None, *, contour: int
) -> dict[str, np.ndarray]:
    times, curves = timed_contours(samples, spans, limits)
    values = np.column_stack(list(curves.values()))
    table = describe(times, values, spans, rate=FRAME_RATE, contour=contour)
    return {cue: table[..., [i]] for i, cue in enumerate(curves)}
