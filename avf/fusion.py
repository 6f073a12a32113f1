"""Applying any fusion to scores, which are (streams, items, classes)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from avf.errors import AvfError
from avf.parts import Fusion

CERTAIN = 1e30  # stands for an infinite score, so that differences stay defined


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
            with self._fusion.blamed(f"the training part's scores of the shape {scores.shape}"):
                self._model = self._fusion(**self._options)
                self._model.fit(scores.copy(), labels.copy())

    def __call__(self, scores: np.ndarray, ids: Sequence[str] | np.ndarray) -> Fused:
        """`ids` name the items' clips."""
        fusion, items = self._fusion, f"the {len(ids)} items of {ids[0]} to {ids[-1]}"
        with fusion.blamed(items):
            decide = self._model.decision_function if fusion.learns else fusion
            fused = np.asarray(decide(scores.copy()), float)
        if fused.shape != scores.shape[1:]:
            shapes = f"the shape {fused.shape}, not {scores.shape[1:]} as (items, classes)"
            raise AvfError(f"for {items}, {fusion.function} returned {shapes}")
        if (undefined := np.isnan(fused).any(axis=1)).any():
            raise AvfError(f"for {ids[int(undefined.argmax())]}, {fusion.function} returned NaN")
        weights = self._model.weights(scores) if fusion.has_weights else np.full(len(ids), np.nan)
        return Fused(fused.clip(-CERTAIN, CERTAIN), weights)
