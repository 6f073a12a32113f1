"""Recursive filters, as SciPy's second-order sections."""

from functools import cache

import numpy as np
from scipy.signal import butter, sosfilt


def filtered(signal: np.ndarray, sections: np.ndarray) -> np.ndarray:
    """In the signal's own precision."""
    return sosfilt(sections, signal).astype(signal.dtype)


@cache
def high_pass(cutoff: float, rate: float, *, times: int = 1) -> np.ndarray:
    """A second-order Butterworth filter at `cutoff` Hz, so many `times` over."""
    return np.tile(butter(2, cutoff, "highpass", fs=rate, output="sos"), (times, 1))
