"""How well a signal repeats itself, every 10 ms.

Only the band from the lowest pitch to about 1 kHz is used: rumble and hiss lie outside it.
"""

import numpy as np
import soxr

from avf.audio.filters import filtered, high_pass
from avf.audio.framing import fast_length, frames_of
from avf.rates import FRAME_RATE, RATE

WORK_RATE = 4000


def autocorrelation(signal: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """(frames, lags in half samples), corrected for the window, and each frame's amplitude."""
    low = soxr.resample(signal.astype(np.float32), RATE, WORK_RATE, "LQ")
    low = filtered(low, high_pass(max(floor, 80), WORK_RATE, times=3))
    width = round(3 * WORK_RATE / floor)
    taper = np.hanning(width + 2)[1:-1].astype(np.float32)
    size, lags = fast_length(width + width // 3 + 2), 2 * width // 3 + 2
    frames = frames_of(low, width, WORK_RATE // FRAME_RATE) * taper
    spectrum = np.fft.rfft(np.vstack([frames, taper]), size)
    frequencies = np.fft.rfftfreq(size, 1 / WORK_RATE)
    cosines = np.cos(np.pi / WORK_RATE * np.outer(frequencies, np.arange(lags)))
    cosines /= 1 + (frequencies[:, None] / 1100) ** 8
    cosines[0] /= 2
    products = (spectrum.real**2 + spectrum.imag**2) @ cosines.astype(np.float32)
    normalised = products / (products[:, :1] + 1e-30)
    return normalised[:-1] / normalised[-1], np.sqrt(products[:-1, 0])
