"""Decision fusion in log odds. A classifier's evidence is its log odds less the prior's."""

from collections.abc import Iterable

import numpy as np

from avf.evaluation.metrics import equal_error_rate, roc

LAMBDAS = np.linspace(0, 1, 21)


def evidence(posteriors: Iterable[np.ndarray], prior: np.ndarray) -> np.ndarray:
    return sum((posterior - prior for posterior in posteriors), np.zeros_like(prior))


def product(posteriors: Iterable[np.ndarray], prior: np.ndarray) -> np.ndarray:
    """The product of N posteriors over the prior to the power N − 1."""
    return evidence(posteriors, prior) + prior


def weighted(
    audio: np.ndarray, video: np.ndarray, rest: np.ndarray, weight: float | np.ndarray
) -> np.ndarray:
    """`audio` and `video` are evidence; `rest` is the prior and any joint evidence."""
    return weight * audio + (1 - weight) * video + rest


def best_weight(
    audio: np.ndarray, video: np.ndarray, rest: np.ndarray, labels: np.ndarray
) -> float:
    """The λ with the lowest EER; among equals, the one nearest to ½."""
    candidates = sorted(LAMBDAS.tolist(), key=lambda weight: abs(weight - 0.5))
    rates = [equal_error_rate(*roc(weighted(audio, video, rest, w), labels)) for w in candidates]
    return candidates[int(np.argmin(np.nan_to_num(rates).round(9)))]
