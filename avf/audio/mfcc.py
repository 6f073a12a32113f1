"""Mel cepstra: 25 ms windows every 10 ms. Arrays are (frames, dimensions)."""

import numpy as np

from avf.audio.framing import frames_of, power_spectra_of
from avf.clip import Clip, Timed, frame_times
from avf.rates import HOP, RATE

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


def log_mel(signal: np.ndarray, bank: np.ndarray) -> np.ndarray:
    """Log band powers, independent of the recording's gain."""
    power = power_spectra_of(frames_of(signal, WINDOW, HOP), TAPER, FFT_SIZE) @ bank
    return np.log(power / (power.mean() + 1e-30) + FLOOR)


def mel_frames(clip: Clip, *, bank: np.ndarray) -> Timed:
    """(frames, mel bands) of `log_mel`."""
    assert clip.sound is not None
    spectra = log_mel(clip.sound, bank)
    return Timed(frame_times(len(spectra)), spectra)


def cepstra(log_bands: np.ndarray, *, order: int = 12) -> np.ndarray:
    """Coefficients 0 (energy) to `order`."""
    bands = log_bands.shape[1]
    angles = np.pi * np.outer(np.arange(bands) + 0.5, np.arange(order + 1)) / bands
    return log_bands @ (np.cos(angles) * np.sqrt(2 / bands)).astype(np.float32)
