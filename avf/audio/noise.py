"""Noises, and mixing them with speech at an SNR as FaNT defines it."""

import numpy as np

from avf.audio.band import FULL_BAND, limit_band
from avf.audio.filters import decibels
from avf.audio.levels import SILENCE_DB, TELEPHONE_RATE, telephone_band
from avf.audio.spectra import density
from avf.errors import AvfError
from avf.rates import RATE

SYNTHETIC_SAMPLES = 1 << 19  # 33 s
SILENT_STRETCH = 0.2  # seconds
SILENT_DROP_DB = 50


def shaped_noise(power_density: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Gaussian noise of unit power that loops without a seam; one density per FFT bin."""
    phases = rng.standard_normal(2 * len(power_density), np.float32).view(np.complex64)
    noise = np.fft.irfft(phases * np.sqrt(power_density).astype(np.float32))
    return noise / noise.std()


def built_in_noise(name: str, rng: np.random.Generator) -> np.ndarray:
    return shaped_noise(density(name, np.fft.rfftfreq(SYNTHETIC_SAMPLES, 1 / RATE)), rng)


def require_audible(name: str, samples: np.ndarray) -> None:
    """Refuse a recording in which some speech would get no noise."""
    power = np.square(telephone_band(samples), dtype=np.float64)
    if decibels(power.mean()) < SILENCE_DB:
        raise AvfError(f"{name}: the noise is silent")
    width = min(round(SILENT_STRETCH * TELEPHONE_RATE), len(power))
    energy = np.cumsum(np.r_[0, power])
    quiet = decibels((energy[width:] - energy[:-width]) / width / power.mean()) < -SILENT_DROP_DB
    if quiet.any():
        at = quiet.argmax() / TELEPHONE_RATE
        raise AvfError(f"{name}: the noise has a silent stretch at {at:.1f} s; cut it out")


class Noise:
    """A looped noise whose segments' levels are looked up rather than measured each time."""

    def __init__(self, samples: np.ndarray, band: float = FULL_BAND) -> None:
        self.samples = limit_band(samples[: len(samples) // 2 * 2], band)
        lead = 1024  # lets the filters settle across the loop's seam
        looped = np.take(self.samples, np.arange(-lead, len(self.samples) + lead), mode="wrap")
        filtered = telephone_band(looped)[lead // 2 : -lead // 2]
        self._energy = np.cumsum(np.r_[0, np.square(filtered, dtype=np.float64)])

    def _energy_until(self, sample: int) -> float:
        loops, rest = divmod(sample, len(self.samples))
        return float(loops * self._energy[-1] + self._energy[rest // 2])

    def segment(self, draw: int, length: int, level: float) -> np.ndarray:
        """`length` samples at `level` dB in the telephone band, from a place set by `draw`."""
        spare = len(self.samples) - length
        offset = draw % (spare + 1 if spare > 0 else len(self.samples))
        power = (self._energy_until(offset + length) - self._energy_until(offset)) / (length / 2)
        looped = self.samples if spare > 0 else np.resize(self.samples, offset + length)
        gain = (10 ** (level / 10) / max(power, 1e-20)) ** 0.5
        return looped[offset : offset + length] * np.float32(gain)

    def mix(self, speech: np.ndarray, level: float, snr: float, draw: int) -> np.ndarray:
        """Add the noise `snr` dB below `level`, the speech's active level. Nothing is clipped."""
        return speech + self.segment(draw, len(speech), level - snr)
