"""Applying any fusion to scores, which are (streams, items, classes)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from avf.parts import Fusion


class Fused(NamedTuple):
    scores: np.ndarray  # (items, classes)
    weights: np.ndarray  # (items,): the weight of the audio, or NaN if the fusion has none


def product(scores: np.ndarray) -> np.ndarray:
    """The product rule, for scores that are logarithms. One stream stays as it is."""
    return scores.sum(axis=0)


class Fuser:
    """A fusion with its settings, ready to use once `fit` has seen the training part."""

    def __init__(self, fusion: Fusion, options: Mapping[str, object]) -> None:
        self._fusion, self._options = fusion, options

    def fit(self, scores: np.ndarray, labels: np.ndarray) -> None:
        """`labels` has each item's class."""
        if self._fusion.learns:
            self._model = self._fusion(**self._options)
            self._model.fit(scores, labels)

    def __call__(self, scores: np.ndarray) -> Fused:
        decide = self._model.decision_function if self._fusion.learns else self._fusion
        if self._fusion.has_weights:
            return Fused(decide(scores), self._model.weights(scores))
        return Fused(decide(scores), np.full(scores.shape[1], np.nan))
