"""Adaptive decision fusion: a small network turns two streams' reliabilities into a weight."""

import numpy as np
from scipy.optimize import minimize

WEIGHTS = np.linspace(0, 1, 101)
DECAY = 1e-5


def reliability(scores: np.ndarray) -> np.ndarray:
    """The mean distance of the other words' log-likelihoods from the best, per token."""
    return (scores.max(axis=-1, keepdims=True) - scores).sum(axis=-1) / (scores.shape[-1] - 1)


def _weighted(scores: np.ndarray, weight: np.ndarray | float) -> np.ndarray:
    return weight * scores[0] + (1 - weight) * scores[1]


def right_intervals(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(tokens, 2): the least and greatest weight that give the right word, or NaN."""
    right = np.array([_weighted(scores, weight).argmax(axis=1) == labels for weight in WEIGHTS])
    least, greatest = WEIGHTS[right.argmax(axis=0)], WEIGHTS[::-1][right[::-1].argmax(axis=0)]
    return np.where(right.T.any(axis=1, keepdims=True), np.column_stack([least, greatest]), np.nan)


def _inputs(scores: np.ndarray) -> np.ndarray:
    return np.log(np.column_stack(list(reliability(scores))) + 1e-3)


def _layers(parameters: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (tokens, units) hidden layer and the (tokens,) weights."""
    units = parameters[:-1].reshape(4, -1)  # two input weights, bias, output weight
    hidden = np.tanh(inputs @ units[:2] + units[2])
    return hidden, 0.5 + 0.5 * np.tanh(hidden @ units[3] + parameters[-1])


class AdaptiveWeights:
    """Fuses (2, tokens, words) log-likelihoods with a weight γ for the first stream."""

    def __init__(self, hidden_units: int = 5, seed: int = 0) -> None:
        self._units, self._seed = hidden_units, seed

    def fit(self, scores: np.ndarray, labels: np.ndarray) -> None:
        inputs, intervals = _inputs(scores), right_intervals(scores, labels)
        self._mean, self._scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
        kept = np.isfinite(intervals[:, 0])
        standardised = (inputs[kept] - self._mean) / self._scale
        self._parameters = _fit_network(standardised, intervals[kept], self._units, self._seed)

    def weights(self, scores: np.ndarray) -> np.ndarray:
        """(tokens,): γ."""
        return _layers(self._parameters, (_inputs(scores) - self._mean) / self._scale)[1]

    def decision_function(self, scores: np.ndarray) -> np.ndarray:
        return _weighted(scores, self.weights(scores)[:, None])


def _fit_network(inputs: np.ndarray, intervals: np.ndarray, units: int, seed: int) -> np.ndarray:
    """The parameters that bring each token's weight nearest to its right interval."""
    low, high = intervals.T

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
    return min(fits, key=lambda fit: fit.fun).x
