"""Mel cepstra: 25 ms windows every 10 ms. Arrays are (frames, dimensions)."""

from functools import lru_cache

import numpy as np

from avf.audio import FRAME_RATE, RATE
from avf.audio.filters import frames_of

WINDOW = 400
FFT_SIZE = 512
MEL_BANDS = 26
LOWEST_HZ = 100  # above rumble and mains hum
PRE_EMPHASIS = 0.97
FLOOR = 1e-5  # of the token's mean band power, so digital silence looks like a quiet room
TAPER = np.hanning(WINDOW + 2)[1:-1].astype(np.float32)


def mel_bank(band: float) -> np.ndarray:
    """(FFT bins, mel bands) up to `band` Hz, with pre-emphasis folded in."""
    import librosa.filters  # slow to import: the bank is made once and stored with the models

    # Resamplers and codecs differ in the last few percent of the band.
    bank = librosa.filters.mel(
        sr=RATE, n_fft=FFT_SIZE, n_mels=MEL_BANDS, fmin=LOWEST_HZ, fmax=0.92 * band, htk=True
    )
    emphasis = np.abs(np.fft.rfft([1, -PRE_EMPHASIS], FFT_SIZE)) ** 2
    return (bank / bank.max(axis=1, keepdims=True) * emphasis).T.astype(np.float32)


def mel_power(signal: np.ndarray, bank: np.ndarray) -> np.ndarray:
    spectrum = np.fft.rfft(frames_of(signal, WINDOW, RATE // FRAME_RATE) * TAPER, FFT_SIZE)
    return (spectrum.real**2 + spectrum.imag**2) @ bank


def log_mel(power: np.ndarray) -> np.ndarray:
    """Independent of the recording's gain."""
    return np.log(power / (power.mean() + 1e-30) + FLOOR)


@lru_cache(maxsize=8)
def _cosines(bands: int, order: int) -> np.ndarray:
    angles = np.pi * np.outer(np.arange(bands) + 0.5, np.arange(order + 1)) / bands
    return (np.cos(angles) * np.sqrt(2 / bands)).astype(np.float32)


def cepstra(power: np.ndarray, *, order: int = 12) -> np.ndarray:
    """Coefficients 0 (energy) to `order`, less their mean."""
    coefficients = log_mel(power) @ _cosines(power.shape[1], order)
    return coefficients - coefficients.mean(axis=0)
