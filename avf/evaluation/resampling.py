"""The resamples behind every interval. All methods share them, so comparisons are paired."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

BOOTSTRAP_SAMPLES = 1000
JACKKNIFE_FROM = 3  # speakers


@dataclass
class Resampling:
    """`unit` gives each item's unit. Row 0 of `weights` is the data; the rest are resamples."""

    unit: np.ndarray
    weights: np.ndarray
    jackknife: bool

    @classmethod
    def of(cls, speakers: Sequence[str], utterances: Sequence[str], seed: int) -> "Resampling":
        """Leave out each speaker in turn or, with one or two, bootstrap the utterances."""
        jackknife = len(set(speakers)) >= JACKKNIFE_FROM
        unit = np.unique(speakers if jackknife else utterances, return_inverse=True)[1]
        count = unit.max() + 1
        weights: np.ndarray
        if jackknife:
            weights = 1 - np.eye(count)
        else:
            chance = np.full(count, 1 / count)
            weights = np.random.default_rng(seed).multinomial(count, chance, BOOTSTRAP_SAMPLES)
        return cls(unit, np.vstack([np.ones(count), weights]), jackknife)

    def means(self, values: np.ndarray) -> np.ndarray:
        """The mean of the items' values under each row of weights."""
        totals = self.weights @ np.bincount(self.unit, values)
        return totals / (self.weights @ np.bincount(self.unit))
