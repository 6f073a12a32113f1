"""The maximum-likelihood linear transform: one rotation that suits all diagonal Gaussians."""

from dataclasses import replace

import numpy as np

from avf.recognition.hmm import Trainer, WordModels


def objective(matrix: np.ndarray, statistics: np.ndarray, count: float) -> float:
    """The log likelihood of `count` frames under the transform, but for a constant."""
    spread = np.einsum("ij,ijk,ik->", matrix, statistics, matrix)
    return float(count * np.linalg.slogdet(matrix)[1] - 0.5 * spread)


def improve(matrix: np.ndarray, statistics: np.ndarray, count: float, *, sweeps: int) -> np.ndarray:
    """Row-by-row updates, none of which lowers `objective`. `statistics[i]` is Gᵢ."""
    matrix, inverses = matrix.copy(), np.linalg.inv(statistics)
    for _ in range(sweeps):
        inverse = np.linalg.inv(matrix)
        for i in range(len(matrix)):
            column = inverse[:, i].copy()
            row = inverses[i] @ column
            row *= np.sqrt(count / (column @ row))
            inverse -= np.outer(column, (row - matrix[i]) @ inverse / (row @ column))
            matrix[i] = row
    return matrix


def _scatters(trainer: Trainer, models: WordModels) -> tuple[np.ndarray, np.ndarray]:
    """Each Gaussian's frame count and full scatter matrix."""
    size = models.means.shape[-1]
    counts, scatters = np.zeros(models.weights.shape), np.zeros((*models.weights.shape, size, size))
    for word, rows, posterior in trainer.posteriors(models):
        data, first = trainer.frames.data[rows], models.firsts[word]
        for mixture, state in np.ndindex(posterior.shape[:2]):
            weight, gaussian = posterior[mixture, state], (mixture, first + state)
            near = np.flatnonzero(weight > 1e-3)
            centred = data[near] - models.means[gaussian].astype(data.dtype)
            scatters[gaussian] += centred.T @ (centred * weight[near, None])
            counts[gaussian] += weight[near].sum()
    return counts.reshape(-1), scatters.reshape(-1, size, size)


def fit_mllt(
    trainer: Trainer, models: WordModels, *, rounds: int = 2
) -> tuple[np.ndarray, WordModels]:
    """The transform A and the models of the frames A x, estimated in turn."""
    size = models.means.shape[-1]
    total = np.eye(size)
    for _ in range(rounds):
        counts, scatters = _scatters(trainer, models)
        # The same shrinkage as the variances get, and a ridge for features that never move.
        pooled = scatters.sum(axis=0) / counts.sum() + 1e-4 * np.eye(size)
        scatters, counts = scatters + trainer.shrink * pooled, counts + trainer.shrink
        matrix, variances = np.eye(size), models.variances.reshape(-1, size)
        for _ in range(4):
            statistics = np.tensordot(1 / variances.T, scatters, 1)
            matrix = improve(matrix, statistics, counts.sum(), sweeps=2)
            variances = ((matrix @ scatters) * matrix).sum(axis=-1) / counts[:, None]
        trainer.transform(matrix)
        means = models.means @ matrix.T
        models = trainer.step(
            replace(models, means=means, variances=variances.reshape(means.shape))
        )
        total = matrix @ total
    return total, models
