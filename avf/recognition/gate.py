"""Falling back on the sound alone, as far as the picture may be useless or misleading."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from avf.logistic import sigmoid
from avf.recognition.reliability import ReliabilityFusion, signs_of_reliability

DECAY = 1e-4
INTACT_WEIGHT = 2  # against a spoiled picture: most are sound


class Opinions(NamedTuple):
    """The first three are (tokens, words) log probabilities."""

    heard: np.ndarray
    seen: np.ndarray
    fused: np.ndarray
    scores: np.ndarray  # (streams, tokens, words); those that hear come first

    @classmethod
    def of(cls, fusions: Mapping[str, ReliabilityFusion], scores: np.ndarray) -> "Opinions":
        hearing = len(fusions["audio"].streams)
        heard, seen = fusions["audio"](scores[:hearing]), fusions["video"](scores[hearing:])
        return cls(heard, seen, fusions["audio+video"](scores), scores)


def _inputs(opinions: Opinions, signs: np.ndarray) -> np.ndarray:
    """With the picture's `signs`: each stream's, and how well eye and ear agree."""
    agreement = np.log(np.exp(opinions.heard + opinions.seen).sum(axis=1) + 1e-4)
    return np.column_stack([signs, signs_of_reliability(opinions.scores), agreement])


@dataclass
class PictureGate:
    """The chance that the picture is of use is a logistic function of standardised inputs."""

    mean: np.ndarray
    spread: np.ndarray
    weights: np.ndarray

    def terms(self, opinions: Opinions, signs: np.ndarray) -> np.ndarray:
        """(tokens, weights). Squares let it distrust whatever is unusual, in either direction."""
        inputs = ((_inputs(opinions, signs) - self.mean) / self.spread).clip(-6, 6)
        return np.column_stack([inputs, inputs**2 / 4, np.ones(len(inputs))])

    def __call__(self, opinions: Opinions, signs: np.ndarray) -> np.ndarray:
        """Each word's log probability, (tokens, words)."""
        odds = (self.terms(opinions, signs) @ self.weights)[:, None]
        return np.logaddexp(opinions.fused + odds, opinions.heard) - np.logaddexp(0, odds)


def fit_gate(
    opinions: Opinions, signs: np.ndarray, labels: np.ndarray, is_intact: np.ndarray
) -> PictureGate:
    """Minimise the cross-entropy of out-of-sample tokens, with pictures intact and spoiled."""
    from scipy.optimize import minimize  # slow to import, and scoring needs none

    usual = _inputs(opinions, signs)[is_intact]
    gate = PictureGate(usual.mean(axis=0), usual.std(axis=0) + 0.02, np.zeros(0))
    terms, truth = gate.terms(opinions, signs), (np.arange(len(labels)), labels)
    gain = opinions.fused[truth] - opinions.heard[truth]
    shares = np.where(is_intact, INTACT_WEIGHT, 1.0)
    shares /= shares.sum()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = terms @ weights
        losses = np.logaddexp(0, odds) - np.logaddexp(0, odds + gain)
        gradient = (shares * (sigmoid(odds) - sigmoid(odds + gain))) @ terms
        return shares @ losses + DECAY * weights @ weights, gradient + 2 * DECAY * weights

    free, at_most_zero = [(-np.inf, np.inf)], [(-np.inf, 0.0)]
    bounds = free * len(gate.mean) + at_most_zero * len(gate.mean) + free
    gate.weights = minimize(loss, np.zeros(terms.shape[1]), jac=True, bounds=bounds).x
    return gate
