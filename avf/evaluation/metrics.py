"""Detection metrics. Rates are fractions, and undefined ones are NaN."""

import numpy as np


def roc(scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False-alarm and hit rates from (0, 0) to (1, 1). Tied scores make one straight step.

    The searches for C, γ and λ call this so often that scikit-learn's would slow a whole grid.
    """
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    hits = np.cumsum(labels[order])[ends]
    return _rates(ends + 1 - hits), _rates(hits)


def _rates(cumulative: np.ndarray) -> np.ndarray:
    return np.concatenate(([0], cumulative)) / (cumulative[-1] or np.nan)


def area_under(false_alarm: np.ndarray, hit: np.ndarray) -> float:
    return float(np.trapezoid(hit, false_alarm))


def equal_error_rate(false_alarm: np.ndarray, hit: np.ndarray) -> float:
    """Where the ROC, with its points joined by straight lines, has as many misses as alarms."""
    if np.isnan(false_alarm[-1] + hit[-1]):
        return np.nan
    return float(np.interp(1, false_alarm + hit, false_alarm))


def weighted_eers_and_areas(
    scores: np.ndarray, labels: np.ndarray, unit: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """(rows, 2): EER and AUC under each row of unit `weights`, on a fine grid of thresholds."""
    by_class = [np.sort(-scores[labels == label]) for label in (False, True)]
    edges = np.unique(np.concatenate([ranked[:: len(ranked) // 500 + 1] for ranked in by_class]))
    units, bins = weights.shape[1], len(edges) + 1
    cell = (unit * 2 + labels) * bins + np.searchsorted(edges, -scores)
    counts = np.bincount(cell, minlength=units * 2 * bins).reshape(units, -1)
    curves = (weights @ counts).reshape(-1, 2, bins).cumsum(axis=2)
    rates = ((_rates(alarms), _rates(hits)) for alarms, hits in curves)
    return np.array([(equal_error_rate(*curve), area_under(*curve)) for curve in rates])


def thinned(false_alarm: np.ndarray, hit: np.ndarray, points: int = 250) -> np.ndarray:
    """(points, 2) of the ROC's own points, closer together where a DET plot magnifies it."""
    progress = np.sqrt(false_alarm) - np.sqrt(1 - hit) + false_alarm + hit
    kept = np.searchsorted(progress, np.linspace(-1, 3, points)).clip(max=len(hit) - 1)
    return np.c_[false_alarm, hit][np.unique(np.r_[0, kept, len(hit) - 1])]
