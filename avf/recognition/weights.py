"""Adaptive decision fusion: a small network turns two streams' reliabilities into a weight."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

WEIGHTS = np.linspace(0, 1, 101)
DECAY = 1e-5


def reliability(scores: np.ndarray) -> np.ndarray:
    """The mean distance of the other words' log-likelihoods from the best, per token."""
    return (scores.max(axis=-1, keepdims=True) - scores).sum(axis=-1) / (scores.shape[-1] - 1)


def fuse(first: np.ndarray, second: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return weight[:, None] * first + (1 - weight[:, None]) * second


def right_intervals(first: np.ndarray, second: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(tokens, 2): the least and greatest weight that give the right word, or NaN."""
    right = np.array([(w * first + (1 - w) * second).argmax(axis=1) == labels for w in WEIGHTS])
    ends = np.c_[WEIGHTS[right.argmax(axis=0)], WEIGHTS[-1 - right[::-1].argmax(axis=0)]]
    return np.where(right.T.any(axis=1, keepdims=True), ends, np.nan)


def _inputs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.log(np.c_[reliability(first), reliability(second)] + 1e-3)


def _layers(parameters: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    units = parameters[:-1].reshape(4, -1)  # two input weights, bias, output weight
    hidden = np.tanh(inputs @ units[:2] + units[2])
    return hidden, 0.5 + 0.5 * np.tanh(hidden @ units[3] + parameters[-1])


@dataclass
class WeightNetwork:
    mean: np.ndarray
    scale: np.ndarray
    parameters: np.ndarray

    def __call__(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The weight γ of the first stream, per token."""
        return _layers(self.parameters, (_inputs(first, second) - self.mean) / self.scale)[1]


def fit_weight_network(
    first: np.ndarray, second: np.ndarray, labels: np.ndarray, *, units: int = 5, seed: int = 0
) -> WeightNetwork:
    """Minimise the distance of each token's weight from its right interval."""
    inputs, intervals = _inputs(first, second), right_intervals(first, second, labels)
    mean, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    kept = np.isfinite(intervals[:, 0])
    inputs, (low, high) = ((inputs - mean) / scale)[kept], intervals[kept].T

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        hidden, weight = _layers(parameters, inputs)
        miss = weight - np.clip(weight, low, high)
        # Nearly the absolute distance: a few hopeless tokens must not drag all weights along.
        distance = np.sqrt(miss**2 + 0.01)
        at_output = miss / distance * 2 * weight * (1 - weight) / max(len(miss), 1)
        at_hidden = np.outer(at_output, parameters[3 * units : -1]) * (1 - hidden**2)
        parts = (inputs.T @ at_hidden).ravel(), at_hidden.sum(axis=0), at_output @ hidden
        gradient = np.r_[*parts, at_output.sum()] + 2 * DECAY * parameters
        return distance.sum() / max(len(miss), 1) + DECAY * parameters @ parameters, gradient

    starts = np.random.default_rng(seed).normal(0, 0.5, (3, 4 * units + 1))
    fits = [
        minimize(loss, x, jac=True, method="L-BFGS-B", options={"maxiter": 150}) for x in starts
    ]
    return WeightNetwork(mean, scale, min(fits, key=lambda fit: fit.fun).x)
