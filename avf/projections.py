"""Linear projections of (frames, dimensions) arrays. Each result is (dimensions, components)."""

import numpy as np


def covariance(data: np.ndarray) -> np.ndarray:
    centred = data - data.mean(axis=0)
    return (centred.T @ centred).astype(np.float64) / len(data)


def _leading(matrix: np.ndarray, count: int) -> np.ndarray:
    """The eigenvectors with the largest eigenvalues, with a sign that no library can flip."""
    vectors = np.linalg.eigh(matrix)[1][:, ::-1][:, :count]
    return vectors * np.sign(vectors[abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])


def _whitener(matrix: np.ndarray, ridge: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return vectors / np.sqrt(np.maximum(values, 0) + ridge * values.mean() + 1e-12) @ vectors.T


def principal_components(data: np.ndarray, count: int) -> np.ndarray:
    return _leading(covariance(data), count)


def canonical_correlation(
    x: np.ndarray, y: np.ndarray, *, ridge: float = 0.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both projections and their correlations. `ridge` is relative to the mean variance."""
    joint, size = covariance(np.hstack([x, y])), x.shape[1]
    white_x, white_y = _whitener(joint[:size, :size], ridge), _whitener(joint[size:, size:], ridge)
    cross = white_x @ joint[:size, size:] @ white_y
    left, correlations, right = np.linalg.svd(cross, full_matrices=False)
    return white_x @ left, white_y @ right.T, correlations


def discriminants(data: np.ndarray, classes: np.ndarray, count: int, *, ridge: float) -> np.ndarray:
    """Fisher's linear discriminants, scaled to about unit variance within classes."""
    order = np.argsort(classes, kind="stable")
    _, starts, sizes = np.unique(classes[order], return_index=True, return_counts=True)
    means = np.add.reduceat(data[order], starts) / sizes[:, None] - data.mean(axis=0)
    between = (means.T * sizes) @ means / len(data)
    white = _whitener(covariance(data) - between, ridge)
    return white @ _leading(white @ between @ white, count)
