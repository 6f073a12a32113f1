"""Linear projections of (frames, dimensions) arrays. Each result is (dimensions, components)."""

from dataclasses import dataclass

import numpy as np

# scikit-learn takes a second to import, so only the functions that use it do.


def _covariance(data: np.ndarray) -> np.ndarray:
    centred = data - data.mean(axis=0)
    return (centred.T @ centred).astype(np.float64) / len(data)


def _whitener(covariance: np.ndarray, ridge: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(covariance)
    spreads = np.sqrt(np.maximum(values, 0) + ridge * values.mean() + 1e-12)
    return (vectors / spreads) @ vectors.T


def principal_components(data: np.ndarray, count: int) -> np.ndarray:
    """At most `count` axes, by falling variance."""
    from sklearn.decomposition import PCA

    model = PCA(min(count, *data.shape), svd_solver="covariance_eigh")
    with np.errstate(invalid="ignore", divide="ignore"):  # a still picture has no variance
        return model.fit(data).components_.T


def canonical_correlation(
    x: np.ndarray, y: np.ndarray, *, ridge: float = 0.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both projections and their correlations. `ridge` is relative to the mean variance."""
    joint, size = _covariance(np.hstack([x, y])), x.shape[1]
    white_x = _whitener(joint[:size, :size], ridge)
    white_y = _whitener(joint[size:, size:], ridge)
    cross = white_x @ joint[:size, size:] @ white_y
    left, correlations, right = np.linalg.svd(cross, full_matrices=False)
    return white_x @ left, white_y @ right.T, correlations


@dataclass
class _RidgeCovariance:
    """The same ridge within classes and overall, so that none is added between classes."""

    ridge: float

    def fit(self, data: np.ndarray) -> None:
        self.covariance_ = _covariance(data) + self.ridge * np.eye(data.shape[1])


def discriminants(data: np.ndarray, classes: np.ndarray, count: int, *, ridge: float) -> np.ndarray:
    """Fisher's linear discriminants of standardised data, with unit variance within classes."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    model = LinearDiscriminantAnalysis("eigen", covariance_estimator=_RidgeCovariance(ridge))
    return model.fit(data, classes).scalings_[:, :count]
