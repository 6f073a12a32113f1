"""Small logistic regressions by Newton's method, for calibration and score fusion."""

import numpy as np


def sigmoid(logit: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logit)


def log_odds(labels: np.ndarray) -> float:
    """Of the share of true labels."""
    return float(np.log(max(labels.sum(), 0.5) / max(len(labels) - labels.sum(), 0.5)))


def fit_logistic(inputs: np.ndarray, targets: np.ndarray, *, ridge: float) -> np.ndarray:
    """Weights, then the intercept, which `ridge` leaves alone."""
    design = np.c_[inputs, np.ones(len(inputs))]
    penalty = np.r_[np.full(inputs.shape[1], ridge), 1e-9]
    weights = np.r_[np.zeros(inputs.shape[1]), log_odds(targets)]

    def loss(trial: np.ndarray) -> float:
        logit = design @ trial
        softplus = np.maximum(logit, 0) + np.log1p(np.exp(-abs(logit)))
        return float(softplus.sum() - targets @ logit + 0.5 * penalty @ trial**2)

    current = loss(weights)
    for _ in range(50):
        chance = sigmoid(design @ weights)
        gradient = design.T @ (chance - targets) + penalty * weights
        scaled = design * np.sqrt(chance * (1 - chance))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(penalty), gradient)
        if gradient @ step < 1e-6:
            break
        while (trial := loss(weights - step)) > current:
            step /= 2
        weights, current = weights - step, trial
    return weights


def logits(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return inputs @ weights[:-1] + weights[-1]


def fit_platt(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Platt's sigmoid, with his softened targets."""
    positives, negatives = labels.sum(), len(labels) - labels.sum()
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    return fit_logistic(values[:, None], targets, ridge=1e-6)
