"""Any feature as one more stream for `robust`: a ridge regression on the token's thirds.

It takes thousands of dimensions from a few hundred tokens, where an HMM needs them reduced.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from avf.clip import Timed

PARTS = 3
PART_WIDTH = 0.45  # a Gaussian's σ, in parts: they overlap, as words are not spoken evenly
RIDGE = 1.0  # of each standardised dimension's variance


def _summary(frames: np.ndarray) -> np.ndarray:
    along = (np.arange(len(frames)) + 0.5) / len(frames) * PARTS
    weights = np.exp(-0.5 * ((along - np.arange(PARTS)[:, None] - 0.5) / PART_WIDTH) ** 2)
    return (weights / weights.sum(axis=1, keepdims=True) @ frames).ravel()


def summaries(tokens: Iterable[Timed]) -> np.ndarray:
    """(tokens, `PARTS` × dimensions)."""
    return np.array([_summary(frames) for _, frames in tokens], np.float32)


@dataclass
class FeatureStream:
    weights: np.ndarray  # (summary's dimensions, words)
    intercepts: np.ndarray

    def score(self, described: np.ndarray) -> np.ndarray:
        """(..., words) from (..., dimensions) summaries."""
        return described.astype(np.float64) @ self.weights + self.intercepts


def fit_feature_stream(copies: np.ndarray, labels: np.ndarray, words: int) -> FeatureStream:
    """From (copies, tokens, dimensions) summaries of the same tokens in different noise."""
    from sklearn.linear_model import Ridge  # slow to import, and scoring needs none

    inputs = np.vstack(list(copies))
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    spread = np.where(spread > 1e-5 * abs(mean), spread, np.inf).astype(np.float32)  # or constant
    targets = np.eye(words, dtype=np.float32)[np.tile(labels, len(copies))]
    model = Ridge(alpha=RIDGE * len(inputs)).fit((inputs - mean) / spread, targets)
    weights = model.coef_.T.astype(np.float64) / spread[:, None]
    return FeatureStream(weights, model.intercept_ - mean @ weights)
