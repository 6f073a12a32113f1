"""The search, calibration and test of one SVM, as fast as scikit-learn allows.

The tolerances are avf's, and the search's decision values also serve the calibration.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import euclidean_distances, roc_auc_score
from sklearn.svm import SVC

from avf.prominence import TEST
from avf.prominence.svm import SEARCH_TOLERANCE

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
# From labels, training rows, held rows, costs and a tolerance to (costs, held rows) of values.
Machine = Callable[..., list[np.ndarray]]


def precomputed(features: np.ndarray, gammas: Sequence[float]) -> list[Machine]:
    """One kernel for each γ serves all splits, and one copy of its training part all costs."""

    def decide(kernel, labels, train, held, costs, tolerance):
        part, values = kernel[train].take(train, axis=1), []
        for cost in costs:
            model = SVC(kernel="precomputed", C=cost, tol=tolerance, shrinking=False)
            model.fit(part, labels[train])
            every = model.dual_coef_[0] @ kernel[train[model.support_]] + model.intercept_
            values.append(every[held])
        return values

    distances = euclidean_distances(features, squared=True).astype(np.float64)
    scale = distances.mean()
    return [partial(decide, np.exp(-gamma / scale * distances)) for gamma in gammas]


def intelex(features: np.ndarray, gammas: Sequence[float]) -> list[Machine]:
    """Intel's solver takes no precomputed kernel."""
    import daal4py
    from sklearnex import svm

    daal4py.daalinit(1)

    def decide(gamma, labels, train, held, costs, tolerance):
        models = (svm.SVC(C=cost, gamma=gamma, tol=tolerance) for cost in costs)
        fitted = (model.fit(features[train], labels[train]) for model in models)
        return [model.decision_function(features[held]) for model in fitted]

    scale = 2 * float(features.var(axis=0).sum())
    return [partial(decide, gamma / scale) for gamma in gammas]


MACHINES = {"sklearn": precomputed, "sklearnex": intelex}


def classify(
    machines: list[Machine], labels: np.ndarray, split: np.ndarray, costs: Sequence[float]
) -> np.ndarray:
    """The test words' log odds."""
    train, test = np.flatnonzero(split != TEST), np.flatnonzero(split == TEST)
    values = np.zeros((len(machines), len(costs), len(labels)))
    for machine, its_values in zip(machines, values, strict=True):
        for fold in np.unique(split[train]):
            rest, held = train[split[train] != fold], train[split[train] == fold]
            its_values[:, held] = machine(labels, rest, held, costs, SEARCH_TOLERANCE)
    areas = [[roc_auc_score(labels[train], each[train]) for each in row] for row in values]
    gamma, cost = np.unravel_index(np.argmax(areas), values.shape[:2])
    platt = LogisticRegression(C=1e6).fit(values[gamma, cost, train, None], labels[train])
    (outer,) = machines[gamma](labels, train, test, [costs[cost]], 1e-3)
    return platt.decision_function(outer[:, None])
