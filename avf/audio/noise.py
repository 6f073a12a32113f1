"""Adding noise to speech at an SNR as FaNT defines it."""

from dataclasses import dataclass, replace

import numpy as np

from avf.audio.band import limit_band
from avf.clip import Clip
from avf.rates import TELEPHONE_RATE

SETTLING = 1024  # samples in which the filters settle across the loop's seam


@dataclass
class Noise:
    """A looped noise whose segments' levels are looked up rather than measured each time."""

    samples: np.ndarray
    energy: np.ndarray  # in the telephone band, summed up to every second sample

    @classmethod
    def of(cls, samples: np.ndarray) -> "Noise":
        from avf.audio.levels import telephone_band  # slow to import, and mixing needs no filter

        samples = samples[: len(samples) // 2 * 2]
        looped = np.take(samples, np.arange(-SETTLING, len(samples) + SETTLING), mode="wrap")
        narrow = telephone_band(looped)[SETTLING // 2 : -SETTLING // 2]
        return cls(samples, np.cumsum(np.append(0, np.square(narrow, dtype=np.float64))))

    def limited_to(self, band: float) -> "Noise":
        """Without what lies above `band` Hz."""
        samples = limit_band(self.samples, band)
        keeps_its_level = band >= TELEPHONE_RATE / 2
        return Noise(samples, self.energy) if keeps_its_level else Noise.of(samples)

    def _energy_until(self, sample: int) -> float:
        loops, rest = divmod(sample, len(self.samples))
        return float(loops * self.energy[-1] + self.energy[rest // 2])

    def segment(self, place: int, length: int, level: float) -> np.ndarray:
        """`length` samples at `level` dB in the telephone band. Any number will do as `place`."""
        spare = len(self.samples) - length
        offset = place % (spare + 1 if spare > 0 else len(self.samples))
        power = (self._energy_until(offset + length) - self._energy_until(offset)) / (length / 2)
        looped = self.samples if spare > 0 else np.resize(self.samples, offset + length)
        gain = (10 ** (level / 10) / max(power, 1e-20)) ** 0.5
        return looped[offset : offset + length] * np.float32(gain)


def add_noise(clip: Clip, snr: float, rng: np.random.Generator, *, noise: Noise) -> Clip:
    """The noise lies `snr` dB below the speech's active level. Nothing is clipped."""
    assert clip.sound is not None and clip.level is not None
    # The seed itself, because a generator's numbers may change with NumPy's version.
    place = rng.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]
    return replace(clip, sound=clip.sound + noise.segment(place, len(clip.sound), clip.level - snr))
