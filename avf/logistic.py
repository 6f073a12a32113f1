"""Log odds, and logistic regressions whose `weights` end with the intercept."""

import numpy as np


def sigmoid(logit: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logit)


def log_odds(labels: np.ndarray) -> float:
    """The log odds of a true label, with half an item for a class that has none."""
    positives = labels.sum()
    return float(np.log(max(positives, 0.5) / max(len(labels) - positives, 0.5)))


def fit_logistic(inputs: np.ndarray, labels: np.ndarray, *, ridge: float) -> np.ndarray:
    """(features + 1,) weights for (items, features) inputs. `ridge` spares the intercept."""
    from sklearn.linear_model import LogisticRegression  # slow to import, and only training fits

    if labels.all() or not labels.any():
        return np.append(np.zeros(inputs.shape[1]), log_odds(labels))
    # The ridge goes in as the items' weight, because its own parameter changes name in 1.10.
    model = LogisticRegression(solver="newton-cholesky", tol=1e-6)
    model.fit(inputs.astype(np.float64), labels, sample_weight=np.full(len(labels), 1 / ridge))
    return np.append(model.coef_[0], model.intercept_)


def logits(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(items,) log odds for (items, features) inputs."""
    return inputs @ weights[:-1] + weights[-1]
