"""Small operations on signals and their frames."""

from collections.abc import Iterable, Sequence

import numpy as np

from avf.rates import RATE


def fast_length(samples: int) -> int:
    """A length from `samples` up that the FFT is quick at."""
    unit = 1 << max(samples.bit_length() - 3, 0)
    return next(k * unit for k in (4, 5, 6, 8) if k * unit >= samples)


def frames_of(signal: np.ndarray, width: int, hop: int) -> np.ndarray:
    """(frames, width): frame t is centred on the middle of the t-th hop."""
    count = max(round(len(signal) / hop), 1)
    before = (width - hop) // 2
    padded = np.zeros(count * hop + width, signal.dtype)
    padded[before : before + len(signal)] = signal
    strides = hop * padded.itemsize, padded.itemsize
    return np.lib.stride_tricks.as_strided(padded, (count, width), strides, writeable=False)


def spectra_of(frames: np.ndarray, taper: np.ndarray, size: int) -> np.ndarray:
    """(frames, size / 2 + 1), complex: the FFT of each tapered frame, padded to `size`."""
    # NumPy takes twice as long if it pads by itself, or if it has no factor to scale by.
    padded = np.zeros((len(frames), size), np.result_type(frames, taper))
    np.multiply(frames, taper * size**0.5, out=padded[:, : len(taper)])
    return np.fft.rfft(padded, norm="ortho")


def power_spectra_of(frames: np.ndarray, taper: np.ndarray, size: int) -> np.ndarray:
    magnitudes = abs(spectra_of(frames, taper, size))
    return np.square(magnitudes, out=magnitudes)


def decibels(power: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-30))


def muted(signal: np.ndarray, spans: Iterable[Sequence[float]]) -> np.ndarray:
    """A copy with silence from each start to each end, in seconds."""
    signal = signal.copy()
    for start, end in spans:
        signal[round(start * RATE) : round(end * RATE)] = 0
    return signal
