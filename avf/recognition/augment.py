"""Made-up variation for training, on log mel spectra and lip images.

No noise recording or built-in noise is used: spectra are random, and babble is training speech.
"""

from functools import cache

import numpy as np
from scipy.ndimage import affine_transform

from avf.audio.mfcc import FLOOR
from avf.frames import Frames
from avf.rates import RATE

Range = tuple[float, float] | tuple[np.ndarray, np.ndarray]  # for all tokens, or (tokens, 1)
SNR_RANGE = (-8.0, 24.0)
BABBLE_SHARE = 0.3
TALKERS = 5
MOST_SWELL = 1.0  # standard deviation of the noise's log power over time
STOCK = 8192  # random frames to pick from, which is much quicker than drawing each value


@cache
def _normal_stock(columns: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((STOCK, columns), np.float32)


@cache
def _scatter_stock(freedom: tuple[float, ...]) -> np.ndarray:
    """Factors with a mean of 1, for each band's degrees of `freedom`."""
    drawn = np.random.default_rng(1).standard_gamma(freedom, (STOCK, len(freedom)))
    return (drawn / freedom).astype(np.float32)


def normal_like(frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Standard normal values for (frames, dimensions)."""
    return _normal_stock(frames.shape[1]).take(rng.integers(STOCK, size=len(frames)), axis=0)


def _wander(count: int, width: int, columns: int, rng: np.random.Generator) -> np.ndarray:
    """(count, columns) of smooth noise with unit variance that changes over `width` rows."""
    knots = rng.standard_normal((count // width + 2, columns), np.float32)
    angle = (np.arange(count, dtype=np.float32) % width * np.pi / 2 / width)[:, None]
    before = np.arange(count) // width
    return knots[before] * np.cos(angle) + knots[before + 1] * np.sin(angle)


def warp_spectra(spectra: Frames, rng: np.random.Generator) -> Frames:
    """Shift each token's formants, as another vocal tract would."""
    bands = spectra.data.shape[1]
    shift = spectra.spread(rng.uniform(-1, 1, (len(spectra.lengths), 1))).astype(np.float32)
    edged = np.pad(spectra.data, ((0, 0), (1, 1)), "edge")
    neighbour = np.where(shift > 0, edged[:, 2:], edged[:, :bands])
    return spectra.like(spectra.data + abs(shift) * (neighbour - spectra.data))


class _NoiseMaker:
    """Noise for each of the tokens, as (frames, mel bands) of power."""

    def __init__(self, spectra: Frames, bank: np.ndarray, rng: np.random.Generator) -> None:
        self._spectra, self._rng = spectra, rng
        self._white = bank.sum(axis=0)  # each band's power in white noise
        self._centres = np.linspace(0, RATE / 2, len(bank)) @ bank / self._white
        self.bins = self._white**2 / np.square(bank).sum(axis=0)  # that each band amounts to

    def uniform(self, low: float | np.ndarray, high: float | np.ndarray) -> np.ndarray:
        """(tokens, 1)."""
        return self._rng.uniform(low, high, (len(self._spectra.lengths), 1)).astype(np.float32)

    def level(self, power: np.ndarray) -> np.ndarray:
        """(tokens, 1): the mean power in the telephone band."""
        telephone = (self._centres > 250) & (self._centres < 3400)
        return self._spectra.like(power @ (telephone * self.bins / self._white)[:, None]).means()

    def per_frame(self, per_token: np.ndarray) -> np.ndarray:
        return self._spectra.spread(per_token.astype(np.float32))

    def steady(self) -> np.ndarray:
        """With a random tilt, in dB an octave, and random ripples."""
        tilt = self.uniform(-8, 2) * np.log2(self._centres / 1000)
        depth = self.uniform(0, 5)
        ripples = depth * _wander(len(self._white), 4, len(depth), self._rng).T
        return self.per_frame(self._white * 10 ** ((tilt + ripples) / 10))

    def babble(self, speech: np.ndarray) -> np.ndarray:
        twice, starts = np.vstack([speech, speech]), self._rng.integers(len(speech), size=TALKERS)
        return np.sum([twice[start : start + len(speech)] for start in starts], axis=0)

    def swell(self) -> np.ndarray:
        """A factor that wanders over time, in all bands together and in each."""
        frames, bands = self._spectra.data.shape
        together = _wander(frames, 12, 1, self._rng)
        apart = _wander(bands, 8, frames // 8 + 1, self._rng).T.repeat(8, axis=0)[:frames]
        depth = self.per_frame(MOST_SWELL * self.uniform(0, 1) ** 2)
        return np.exp(depth * (together + 0.7 * apart))


def add_noise(
    spectra: Frames, bank: np.ndarray, rng: np.random.Generator, snrs: Range = SNR_RANGE
) -> Frames:
    """Give each token's log mel spectra a noise of their own, at an SNR from the range `snrs`."""
    speech, make = np.exp(spectra.data), _NoiseMaker(spectra, bank, rng)
    steady, babble = make.steady(), make.babble(speech)
    has_babble = make.uniform(0, 1) < BABBLE_SHARE
    steady_share = np.where(has_babble, make.uniform(0.1, 1), 1)
    noise = steady * make.per_frame(1 / make.level(steady) * steady_share)
    noise += babble * make.per_frame(has_babble / make.level(babble))
    noise *= make.swell()
    at_0_db = make.level(speech) / make.level(noise)
    noise *= make.per_frame(at_0_db * 10 ** (-make.uniform(*snrs) / 10))

    # A band's power scatters less, the more independent FFT bins it sums.
    freedom = np.maximum(make.bins / 2.2, 1).astype(np.float32)
    scatter = _scatter_stock(tuple(freedom.tolist()))
    noise *= scatter.take(rng.integers(STOCK, size=len(speech)), axis=0)
    phase = normal_like(speech, rng) * np.sqrt(0.5 / freedom)
    power = speech + noise + 2 * np.sqrt(speech * noise) * phase.clip(-0.95, 0.95)
    token_means = spectra.like(power).means().mean(axis=1, keepdims=True)
    return spectra.like(np.log(power / spectra.spread(token_means) + FLOOR))


def moved_components(components: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Projecting on these is like shifting, turning, scaling and perhaps mirroring the image."""
    side = round(len(components) ** 0.5)
    turn = np.exp(rng.normal(0, 0.05) + 1j * rng.normal(0, 0.05))
    matrix = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]]) * [1, rng.choice([1, -1])]
    centre = np.full(2, (side - 1) / 2)
    offset = centre - matrix @ centre + rng.normal(0, 0.8, 2)
    images = components.T.reshape(-1, side, side)
    moved = [affine_transform(image, matrix, offset, order=1, mode="nearest") for image in images]
    return np.reshape(moved, (len(images), -1)).T
