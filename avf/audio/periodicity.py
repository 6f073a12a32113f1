"""How well a signal repeats itself, every 10 ms.

Only the band from the lowest pitch to about 1 kHz is used: rumble and hiss lie outside it.
"""

from functools import lru_cache

import numpy as np
import soxr

from avf.audio.filters import filtered, high_pass
from avf.audio.framing import fast_length, frames_of, power_spectra_of
from avf.rates import FRAME_RATE, RATE

WORK_RATE = 4000


@lru_cache(maxsize=256)
def _analysis(width: int) -> tuple[np.ndarray, int, np.ndarray]:
    """The taper, the FFT's size, and the (bins, lags) matrix from power to autocorrelation."""
    taper = np.hanning(width + 2)[1:-1].astype(np.float32)
    size, lags = fast_length(width + width // 3 + 2), 2 * width // 3 + 2
    frequencies = np.fft.rfftfreq(size, 1 / WORK_RATE)
    cosines = np.cos(np.pi / WORK_RATE * np.outer(frequencies, np.arange(lags)))
    cosines /= 1 + (frequencies[:, None] / 1100) ** 8
    cosines[0] /= 2
    of_taper = np.square(abs(np.fft.rfft(taper, size))) @ cosines
    return taper, size, (cosines * of_taper[0] / of_taper).astype(np.float32)


def autocorrelation(signal: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """(frames, lags in half samples), corrected for the window, and each frame's amplitude."""
    low = soxr.resample(signal.astype(np.float32), RATE, WORK_RATE, "LQ")
    low = filtered(low, high_pass(max(floor, 80), WORK_RATE, times=3))
    taper, size, cosines = _analysis(round(3 * WORK_RATE / floor))
    frames = frames_of(low, len(taper), WORK_RATE // FRAME_RATE)
    products = power_spectra_of(frames, taper, size) @ cosines
    return products / (products[:, :1] + 1e-30), np.sqrt(products[:, 0])
