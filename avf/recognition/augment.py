"""Made-up variation for training, on log mel spectra and lip images.

No noise recording or built-in noise is used: spectra are random, and babble is training speech.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import affine_transform

from avf.audio.mfcc import FLOOR
from avf.frames import Frames
from avf.rates import RATE

SNR_RANGE = (-8.0, 24.0)
BABBLE_SHARE = 0.3
TALKERS = 5
MOST_SWELL = 1.0  # standard deviation of the noise's log power over time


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


def add_noise(
    spectra: Frames, bank: np.ndarray, rng: np.random.Generator, snrs: Sequence[float] = SNR_RANGE
) -> Frames:
    """Give each token its own noise, at an SNR drawn from the range `snrs`."""
    speech, tokens = np.exp(spectra.data), len(spectra.lengths)
    frames, bands = speech.shape
    white = bank.sum(axis=0)
    centres = np.linspace(0, RATE / 2, len(bank)) @ bank / white
    bins = white**2 / np.square(bank).sum(axis=0)

    def each(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, (tokens, 1)).astype(np.float32)

    def level(power: np.ndarray) -> np.ndarray:
        telephone = (centres > 250) & (centres < 3400)
        return spectra.like(power @ (telephone * bins / white)[:, None]).means()

    shape = each(-8, 2) * np.log2(centres / 1000) + each(0, 5) * _wander(bands, 4, tokens, rng).T
    steady = spectra.spread((white * 10 ** (shape / 10)).astype(np.float32))
    babble = np.sum([np.roll(speech, rng.integers(frames), 0) for _ in range(TALKERS)], axis=0)
    is_babble = each(0, 1) < BABBLE_SHARE
    noise = steady * spectra.spread(
        (1 / level(steady) * np.where(is_babble, each(0.1, 1), 1)).astype("f4")
    )
    noise += babble * spectra.spread((is_babble / level(babble)).astype(np.float32))
    swell = (
        _wander(frames, 12, 1, rng)
        + 0.7 * _wander(bands, 8, frames // 8 + 1, rng).T.repeat(8, 0)[:frames]
    )
    noise *= np.exp(spectra.spread(MOST_SWELL * each(0, 1) ** 2) * swell)
    noise *= spectra.spread((level(speech) / level(noise) * 10 ** (-each(*snrs) / 10)).astype("f4"))
    # A band's power scatters less, the more independent FFT bins it sums.
    freedom = np.maximum(bins / 2.2, 1).astype(np.float32)
    noise *= rng.standard_gamma(freedom, speech.shape, np.float32) / freedom
    phase = rng.standard_normal(speech.shape, np.float32) * np.sqrt(0.5 / freedom)
    power = speech + noise + 2 * np.sqrt(speech * noise) * phase.clip(-0.95, 0.95)
    return spectra.like(
        np.log(power / spectra.spread(spectra.like(power).means().mean(1, keepdims=True)) + FLOOR)
    )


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
