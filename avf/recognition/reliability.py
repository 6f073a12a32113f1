"""Fusing streams with weights that follow their reliability."""

from dataclasses import dataclass

import numpy as np

from avf.logistic import sigmoid

DECAY = 0.01
NEGLIGIBLE = -50  # log probabilities are clipped here: smaller ones would become slow denormals


def signs_of_reliability(scores: np.ndarray) -> np.ndarray:
    """From (streams, tokens, words): how far each stream's best word leads, and its fit."""
    best = scores.max(axis=2)
    return np.vstack([np.log(best - scores.mean(axis=2) + 1e-3), best]).T


@dataclass
class ReliabilityFusion:
    """Weights each stream by a linear function of all streams' standardised signs."""

    streams: list[str]
    mean: np.ndarray
    spread: np.ndarray
    scale: np.ndarray  # of each stream's scores
    matrix: np.ndarray  # (signs + 1, streams)

    def inputs(self, scores: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(items, signs + 1) and the scaled (streams, items, classes) scores."""
        signs = ((signs - self.mean) / self.spread).clip(-4, 4)
        centred = scores - scores.max(axis=2, keepdims=True)
        centred *= self.scale.astype(scores.dtype)[:, None, None]
        return np.c_[signs, np.ones(len(signs))], centred

    def __call__(self, scores: np.ndarray, signs: np.ndarray | None = None) -> np.ndarray:
        """Each class's log probability, (items, classes). It needs `signs` if its fit had any."""
        signs, scaled = self.inputs(
            scores, signs_of_reliability(scores) if signs is None else signs
        )
        return log_posteriors(np.logaddexp(0, signs @ self.matrix), scaled)


def log_posteriors(weights: np.ndarray, scaled: np.ndarray) -> np.ndarray:
    """(items, classes), from (items, streams) weights and (streams, items, classes) scores."""
    fused = np.einsum("ts,stw->tw", weights.astype(scaled.dtype), scaled)
    fused -= fused.max(axis=1, keepdims=True)
    return fused - np.log(np.exp(fused.clip(NEGLIGIBLE, 0)).sum(axis=1, keepdims=True))


def fit_fusion(
    names: list[str], scores: np.ndarray, labels: np.ndarray, signs: np.ndarray | None = None
) -> ReliabilityFusion:
    """Minimise the cross-entropy of (streams, items, classes) out-of-sample scores."""
    from scipy.optimize import minimize  # slow to import, and scoring needs none

    signs = signs_of_reliability(scores) if signs is None else signs
    lead = (scores.max(axis=2) - scores.mean(axis=2)).mean(axis=1)
    shape = (signs.shape[1] + 1, len(names))
    fusion = ReliabilityFusion(
        names, signs.mean(axis=0), signs.std(axis=0) + 1e-6, 4 / (lead + 1e-6), np.zeros(shape)
    )
    signs, scaled = fusion.inputs(scores, signs)
    truth = np.arange(len(labels)), labels
    decay = np.r_[np.full(shape[0] - 1, DECAY), 0.001][:, None]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        matrix = parameters.reshape(shape)
        posterior = log_posteriors(np.logaddexp(0, signs @ matrix), scaled)
        error = np.exp(posterior.clip(NEGLIGIBLE, 0))
        error[truth] -= 1
        at_weights = np.einsum("tw,stw->ts", error, scaled) * sigmoid(signs @ matrix)
        gradient = signs.T @ at_weights / len(labels) + 2 * decay * matrix
        return (decay * matrix**2).sum() - posterior[truth].mean(dtype=float), gradient.ravel()

    best = minimize(
        loss, fusion.matrix.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 100}
    )
    fusion.matrix = best.x.reshape(shape)
    return fusion


class FusionByReliability:
    """A `ReliabilityFusion` as an entry in the table of fusions."""

    def fit(self, scores: np.ndarray, labels: np.ndarray) -> None:
        self.decision_function = fit_fusion([""] * len(scores), scores, labels)
