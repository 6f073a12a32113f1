"""Recursive filters applied through the FFT, which spares each job SciPy's import time."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

Section = tuple[tuple[float, ...], tuple[float, ...]]  # numerator and denominator


def fast_length(samples: int) -> int:
    """A length from `samples` up that the FFT is quick at."""
    unit = 1 << max(samples.bit_length() - 3, 0)
    return next(k * unit for k in (4, 5, 6, 8) if k * unit >= samples)


@lru_cache(maxsize=16)
def response(sections: tuple[Section, ...], length: int) -> np.ndarray:
    """The complex gain at the frequencies of a real FFT of this length."""
    return np.prod([np.fft.rfft(b, length) / np.fft.rfft(a, length) for b, a in sections], axis=0)


def apply_filter(signal: np.ndarray, sections: Sequence[Section], *, ring: int) -> np.ndarray:
    """As `scipy.signal.lfilter`, for filters whose response dies out within `ring` samples."""
    length = fast_length(len(signal) + ring)
    spectrum = np.fft.rfft(signal, length)
    spectrum *= response(tuple(sections), length).astype(spectrum.dtype)
    return np.fft.irfft(spectrum, length)[: len(signal)]


def frames_of(signal: np.ndarray, width: int, hop: int) -> np.ndarray:
    """(frames, width): frame t is centred on the middle of the t-th hop."""
    count = max(round(len(signal) / hop), 1)
    before = (width - hop) // 2
    padded = np.zeros(count * hop + width, signal.dtype)
    padded[before : before + len(signal)] = signal
    return np.lib.stride_tricks.sliding_window_view(padded, width)[::hop][:count]


def decibels(power: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-30))


def high_pass(cutoff: float, rate: float) -> Section:
    """A second-order Butterworth section."""
    k = float(np.tan(np.pi * cutoff / rate))
    return (1, -2, 1), (1 + 2**0.5 * k + k * k, 2 * (k * k - 1), 1 - 2**0.5 * k + k * k)
