"""RBF SVMs with a search over C and γ and calibrated posteriors, for many splits at once.

A split gives each word its inner fold, or `TEST`.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from avf.evaluation.metrics import area_under, roc
from avf.logistic import log_odds, sigmoid
from avf.prominence import TEST
from avf.prominence.solver import ONE, decision_path

SEARCH_TOLERANCE = 0.05  # enough to rank the candidates and fit a sigmoid
BLOCK = 32  # rows that stay in the cache
KEPT_BYTES = 300_000_000  # of kernels, from the search for the last fits
# Within these, a kernel of 16-bit integers moves decision values by a few hundredths at most.
MOST_COST, LEAST_GAMMA = 100, 0.1
Kernels = Callable[[float], np.ndarray]


def squared_distances(features: np.ndarray) -> np.ndarray:
    """(words, words) in float32. Distances of concatenated features are the sum of their own."""
    centred = (features - features.mean(axis=0)).astype(np.float32)
    distances = centred @ centred.T
    norms = distances.diagonal().copy()
    for start in range(0, len(norms), BLOCK):
        block = distances[start : start + BLOCK]
        block *= -2
        block += norms
        block += norms[start : start + BLOCK, None]
        block.clip(0, np.inf, out=block)
    return distances


def fit_platt(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The slope and intercept of Platt's sigmoid, by Newton's method on his softened targets.

    Importing scikit-learn for it, in every classifier's job, would slow a whole grid.
    """
    positives, negatives = labels.sum(), len(labels) - labels.sum()
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    design = np.array([values, np.ones(len(values))], float)

    def loss(line: np.ndarray) -> float:
        logit = line @ design
        softplus = np.maximum(logit, 0) + np.log1p(np.exp(-abs(logit)))  # `logaddexp` is slower
        return float(softplus.sum() - targets @ logit)

    line = np.array([0, log_odds(targets)])
    current = loss(line)
    for _ in range(50):
        chance = sigmoid(line @ design)
        gradient = design @ (chance - targets)
        curvature = design * (chance * (1 - chance)) @ design.T + 1e-6 * np.eye(2)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-6:
            break
        while (reached := loss(line - step)) > current:
            step /= 2
        line, current = line - step, reached
    return line


def _inner_values(
    kernel: np.ndarray, labels: np.ndarray, split: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """(costs, words): each training word's decision value from the other inner folds."""
    values = np.zeros((len(costs), len(labels)), np.float32)
    for fold in range(split.max() + 1):
        targets = np.where(labels, 1, -1) * ((split != TEST) & (split != fold))
        path = decision_path(kernel, targets, costs, tolerance=SEARCH_TOLERANCE)
        np.copyto(values, path, where=split == fold)
    return values


def _winner(values: np.ndarray, labels: np.ndarray) -> tuple[int, int]:
    """The (γ, C) indices with the best AUC. The smoothest model wins a tie."""
    areas = [[area_under(*roc(decisions, labels)) for decisions in by_cost] for by_cost in values]
    gamma, cost = np.unravel_index(np.nan_to_num(areas).argmax(), values.shape[:2])
    return int(gamma), int(cost)


def mean_distance(distances: np.ndarray) -> float:
    """Every γ here is over this."""
    return max(float(distances.mean(axis=1).mean(dtype=np.float64)), 1e-12)


def kernels_of(distances: np.ndarray, costs: Sequence[float]) -> Kernels:
    """The solver's kernel for any γ. The last few are kept."""
    scale = mean_distance(distances)

    @lru_cache(max(KEPT_BYTES // distances.nbytes, 1))
    def kernel_at(gamma: float) -> np.ndarray:
        is_rounded = max(costs) <= MOST_COST and gamma >= LEAST_GAMMA
        kernel = np.empty(distances.shape, np.uint16 if is_rounded else np.float32)
        for start in range(0, len(kernel), BLOCK):
            block = distances[start : start + BLOCK] * np.float32(-gamma / scale)
            np.exp(block, out=block)
            block *= ONE
            kernel[start : start + BLOCK] = np.rint(block, out=block) if is_rounded else block
        return kernel

    return kernel_at


class Choice(NamedTuple):
    gamma: float
    cost: float
    inner_values: np.ndarray  # (words,), as `_inner_values` gives them


def search(
    kernels: Kernels,
    labels: np.ndarray,
    splits: np.ndarray,
    costs: Sequence[float],
    gammas: Sequence[float],
) -> list[Choice]:
    """For each split, within its training part."""
    rising, gammas = np.sort(costs).astype(float), sorted(gammas)
    values = np.empty((len(splits), len(gammas), len(costs), len(labels)), np.float32)
    for number, gamma in enumerate(gammas):
        for index, split in enumerate(splits):
            values[index, number] = _inner_values(kernels(gamma), labels, split, rising)
    choices = []
    for decisions, split in zip(values, splits, strict=True):
        row, column = _winner(decisions.compress(split != TEST, axis=2), labels[split != TEST])
        choices.append(Choice(gammas[row], float(rising[column]), decisions[row, column]))
    return choices


def classify(
    distances: np.ndarray,
    labels: np.ndarray,
    splits: np.ndarray,
    *,
    costs: Sequence[float],
    gammas: Sequence[float],
    search_split: np.ndarray | None = None,
) -> np.ndarray:
    """(splits, words) posterior log odds, each from a model that did not train on that word.

    Each split has its own search, unless one `search_split` is given to choose for all of them.
    """
    kernels = kernels_of(distances, costs)
    searched = splits if search_split is None else search_split[None]
    choices = search(kernels, labels, searched, costs, gammas) * (len(splits) // len(searched))
    result = np.empty(splits.shape, np.float32)
    # From the search's last γ down, so that few kernels are made again.
    for index in sorted(range(len(splits)), key=lambda index: -choices[index].gamma):
        gamma, cost, inner = choices[index]
        train, chosen = splits[index] != TEST, np.array([cost])
        if search_split is not None:
            inner = _inner_values(kernels(gamma), labels, splits[index], chosen)[0]
        outer = decision_path(kernels(gamma), np.where(labels, 1, -1) * train, chosen)[0]
        slope, intercept = fit_platt(inner[train], labels[train])
        result[index] = slope * np.where(train, inner, outer) + intercept
    return result
