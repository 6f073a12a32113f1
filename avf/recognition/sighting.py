"""A token's lips at the moment that goes with its sound, and signs of whether they are of use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avf.clip import Timed
from avf.frames import Frames
from avf.rates import FRAME_RATE
from avf.recognition.lips import at_audio_rate
from avf.recognition.synchrony import LAGS, Synchrony

COARSE_COMPONENTS = 10


@dataclass
class Sighting:
    lips: Frames  # components at 100 Hz
    signs: np.ndarray  # (tokens, signs)


def _signs_of_movement(tokens: Sequence[Timed]) -> np.ndarray:
    """(tokens, 4): the share of still frames, and how much, finely and jerkily they move."""
    frames = Frames.of([values for _, values in tokens]).centred()
    step = np.square(np.diff(frames.window([-1, 0]), axis=1)[:, 0]).sum(axis=1)
    power = np.square(frames.data)
    columns = [step < 1e-4, power.sum(axis=1), power[:, COARSE_COMPONENTS:].sum(axis=1), step]
    still, whole, fine, jerk = frames.like(np.column_stack(columns)).means().T
    still = (still * frames.lengths - 1) / frames.lengths  # the first frame has no step
    whole, fine, jerk = np.log(np.array([whole, fine, jerk]) + 0.1)
    return np.column_stack([still, whole, fine - whole, jerk - whole])


def sight(
    lips: Sequence[Timed],
    lengths: np.ndarray,
    spectra: Sequence[Timed],
    synchrony: Synchrony | None,
) -> Sighting:
    """From the lips' components and the spectra around tokens of `lengths` 10 ms frames."""
    lags, signs = np.zeros(len(lips)), []
    if synchrony and spectra:
        correlations = synchrony.correlations(spectra, lips)
        likeliest = synchrony.likeliest(correlations, lips)
        lags = LAGS[likeliest]
        height = correlations[np.arange(len(lips)), likeliest]
        signs = [height, height - correlations.mean(axis=1)]
    each = zip(lips, lags, lengths, strict=True)
    tokens = [around.cut(lag, lag + length / FRAME_RATE) for around, lag, length in each]
    frames = [at_audio_rate(*token, length) for token, length in zip(tokens, lengths, strict=True)]
    return Sighting(Frames.of(frames), np.column_stack([*signs, _signs_of_movement(tokens)]))
