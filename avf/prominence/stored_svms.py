"""SVMs that can be stored, and applied to words that training did not have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from avf.prominence.functionals import scale_to_range


@dataclass
class Svm:
    cues: list[str]
    gamma: float  # per squared distance
    weights: np.ndarray  # of the support vectors; with the `bias`, they give log odds
    bias: float


@dataclass
class Svms:
    """They share their support vectors. Features are by cue, as `with_context` gives them."""

    ranges: dict[str, np.ndarray]  # by cue: the training words' (2, features) least and most
    support: dict[str, np.ndarray]  # by cue, scaled
    streams: dict[str, Svm]

    def __call__(
        self, features: Mapping[str, np.ndarray], names: Sequence[str]
    ) -> list[np.ndarray]:
        """The (words,) log odds of each of the named streams."""
        svms, distances = [self.streams[name] for name in names], {}
        for cue in {cue for svm in svms for cue in svm.cues}:
            new, support = scale_to_range(features[cue], self.ranges[cue]), self.support[cue]
            norms = np.einsum("wf,wf->w", support, support)
            distances[cue] = np.square(new).sum(axis=1)[:, None] + norms - 2 * new @ support.T
        kernels = (np.exp(-svm.gamma * sum(distances[cue] for cue in svm.cues)) for svm in svms)
        return [kernel @ svm.weights + svm.bias for kernel, svm in zip(kernels, svms, strict=True)]


def fit_svms(
    features: Mapping[str, np.ndarray],
    streams: Mapping[str, list[str]],
    labels: np.ndarray,
    folds: np.ndarray,
    *,
    costs: Sequence[float],
    gammas: Sequence[float],
) -> tuple[Svms, dict[str, np.ndarray]]:
    """Also gives each stream's (words,) log odds, each from the other inner `folds`."""
    # These are slow to import, and scoring needs neither.
    from sklearn.svm import SVC

    from avf.prominence.svm import fit_platt, kernels_of, mean_distance, search, squared_distances

    ranges = {cue: np.array([each.min(axis=0), each.max(axis=0)]) for cue, each in features.items()}
    scaled = {cue: scale_to_range(each).astype(np.float32) for cue, each in features.items()}
    svms, inner = {}, {}
    for name, cues in streams.items():
        distances = squared_distances(np.hstack([scaled[cue] for cue in cues]))
        kernels = kernels_of(distances, costs)
        ((gamma, cost, values),) = search(kernels, labels, folds[None], costs, gammas)
        gamma /= mean_distance(distances)
        slope, intercept = fit_platt(values, labels)
        fitted = SVC(C=cost, kernel="precomputed").fit(np.exp(-gamma * distances), labels)
        weights = np.zeros(len(labels), np.float32)
        weights[fitted.support_] = slope * fitted.dual_coef_[0]
        svms[name] = Svm(cues, gamma, weights, float(slope * fitted.intercept_[0] + intercept))
        inner[name] = slope * values + intercept
    kept = np.any([svm.weights for svm in svms.values()], axis=0)
    for svm in svms.values():
        svm.weights = svm.weights[kept]
    return Svms(ranges, {cue: each[kept] for cue, each in scaled.items()}, svms), inner
