import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

from avf.clip import Timed
from avf.fusion import Fuser, product
from avf.logistic import fit_logistic, logits, sigmoid
from avf.parts import Fusion
from avf.prominence import TEST, fusion
from avf.prominence.functionals import describe, durations, scale_to_range, with_context
from avf.prominence.methods import METHODS
from avf.prominence.solver import decision_path
from avf.prominence.svm import classify, kernels_of, squared_distances

SEARCH = {"costs": [1, 8, 64], "gammas": [0.125, 0.5, 2]}
SPLIT = np.arange(400) % 4 - 1


def words(seed, count=400):
    rng = np.random.default_rng(seed)
    labels = rng.random(count) < 0.2
    return rng.normal(size=(count, 6)) * (1 + 0.5 * labels[:, None]) + 0.6 * labels[:, None], labels


def logit(chance):
    return np.log(np.array(chance) / (1 - np.array(chance)))


@given(
    st.integers(0, 1000),
    st.sampled_from([0.125, 0.5, 2, 8]),
    st.booleans(),
    st.sampled_from([(64, 0.05), (128, 5e-3)]),
)
def test_decision_values_agree_with_libsvm(seed, gamma, repeated, precision):
    """Up to a C of 100, the kernel is rounded to 16 bits."""
    (features, labels), train = words(seed), SPLIT != TEST
    if repeated:
        features[:50] = features[50:100]
    distances, costs = squared_distances(features), np.array([0.5, 8, 64])
    kernel = kernels_of(distances, precision[:1])(gamma)
    path = decision_path(kernel, np.where(labels, 1, -1) * train, costs, tolerance=1e-4)
    for values, cost in zip(path, costs, strict=True):
        theirs = SVC(C=cost, gamma=gamma / distances.mean(), tol=1e-5)
        theirs.fit(features[train], labels[train])
        np.testing.assert_allclose(values, theirs.decision_function(features), atol=precision[1])


@pytest.mark.parametrize(("costs", "gamma", "size"), [([1, 1e5], 2, 2), ([32768], 2**-15, 6)])
def test_the_corners_of_a_wide_search_rank_words_as_libsvm_does(costs, gamma, size):
    features, labels = words(1)
    features, train = features[:, :size], SPLIT != TEST
    distances, costs = squared_distances(features), np.array(costs, float)
    kernel = kernels_of(distances, costs)(gamma)
    ours = decision_path(kernel, np.where(labels, 1, -1) * train, costs)[-1]
    theirs = SVC(C=costs[-1], gamma=gamma / distances.mean()).fit(features[train], labels[train])
    assert np.corrcoef(ours, theirs.decision_function(features))[0, 1] > 0.95


def test_search_and_calibration_agree_with_scikit_learn():
    (features, labels), train = words(0), SPLIT != TEST
    distances, folds = squared_distances(features), PredefinedSplit(SPLIT[train])
    np.testing.assert_allclose(distances, cdist(features, features, "sqeuclidean"), atol=1e-4)
    grid = {"C": SEARCH["costs"], "gamma": [g / distances.mean() for g in SEARCH["gammas"]]}
    best = GridSearchCV(SVC(), grid, scoring="roc_auc", cv=folds).fit(
        features[train], labels[train]
    )
    theirs = CalibratedClassifierCV(SVC(**best.best_params_), cv=folds, ensemble=False).fit(
        features[train], labels[train]
    )
    ours = sigmoid(classify(distances, labels, SPLIT[None], **SEARCH)[0, ~train])
    np.testing.assert_allclose(ours, theirs.predict_proba(features[~train])[:, 1], atol=0.01)


def test_only_the_published_search_sees_test_labels():
    features, labels = words(0)
    flipped, distances = labels ^ (SPLIT == TEST), squared_distances(features)
    for whole, same in ((None, True), (np.arange(400) % 3, False)):
        first, second = (
            classify(distances, own, SPLIT[None], **SEARCH, search_split=whole)
            for own in (labels, flipped)
        )
        assert np.array_equal(first, second) == same


def test_constant_features_give_the_prior():
    labels = words(0)[1]
    scores = classify(np.zeros((400, 400), "f4"), labels, SPLIT[None], **SEARCH)
    assert sigmoid(scores) == pytest.approx(labels[SPLIT != TEST].mean(), abs=0.02)


def fused(chances, prior, rule=product):
    scores = fusion.evidence_and_prior(logit(chances)[:, None], logit(prior))
    return rule(fusion.two_classes(scores))[0, 1]


def test_fusion_formulas_by_arithmetic():
    # 0.8 × 0.6 / 0.2 = 2.4 against 0.2 × 0.4 / 0.8 = 0.1
    assert sigmoid(fused([0.8, 0.6], 0.2)) == pytest.approx(2.4 / 2.5)
    assert sigmoid(fused([0.2] * 5, 0.2)) == pytest.approx(0.2)
    # The odds are 16^¼ × 6^¾ × ¼.
    weighted = fusion.WeightedProduct(["audio", "video"], 0.25).decision_function
    assert np.exp(fused([0.8, 0.6], 0.2, weighted)) == pytest.approx(2 * 6**0.75 / 4)


def test_lambda_goes_to_the_informative_modality():
    rng, labels = np.random.default_rng(0), np.arange(2000) % 2 == 0
    scores = np.array([labels + rng.normal(0, 0.5, 2000), rng.normal(0, 3, 2000)])
    for modalities, expected in ((["audio", "video"], 1), (["video", "audio"], 0)):
        rule = fusion.WeightedProduct(modalities)
        rule.fit(fusion.two_classes(scores), labels)
        assert rule.weight == pytest.approx(expected, abs=0.1001)


def test_the_ridge_of_a_logistic_regression_spares_the_intercept():
    features, labels = words(0)
    weights = fit_logistic(features, labels, ridge=30)
    residual = labels - sigmoid(logits(features, weights))
    np.testing.assert_allclose(residual @ features, 30 * weights[:-1], atol=0.01)
    assert residual.sum() == pytest.approx(0, abs=0.01)


def test_an_unknown_fusion_is_no_product():
    with pytest.raises(AttributeError, match="sum"):
        Fuser(Fusion("avf.fusion:sum"), {})(np.zeros((2, 1, 2)), ["a"])


def test_the_table_has_the_papers_14_methods():
    assert (
        sum(name.endswith(("_learned", "_unsupervised")) for name in METHODS) == len(METHODS) - 14
    )
    assert [len(METHODS[f"av_fldf{end}"].streams) for end in ("", "_full", "_extended")] == [
        7,
        10,
        12,
    ]


def test_functionals_of_a_ramp_and_of_a_word_shorter_than_the_contour():
    times = np.arange(300) / 100
    table = describe(
        Timed(times, 100 * times[:, None]), np.array([[1, 1.98], [1.98, 2]]), rate=100, contour=10
    )
    assert table[0, :5, 0] == pytest.approx([-1, 48, -50, 98, 98**2 / 12], rel=0.03, abs=0.6)
    assert table[0, 5:15, 0] == pytest.approx([1, 1, 1, 0, 0, 0, 0, 0, 0, 0], abs=1e-3)
    assert table[:, 16, 0] == pytest.approx(-2 / np.pi**2 * np.array([98, 2]), rel=0.01)


def test_durations_context_and_scaling():
    assert durations(np.array([[1, 2], [3, 6]]))[..., 0].tolist() == [[0.5, 0, 0.5], [1.5, 0.5, 0]]
    stacked = with_context(np.array([[1], [2], [3]]), np.array([0, 1, 0]))
    assert stacked.tolist() == [[0, 1, 2], [1, 2, 0], [0, 3, 0]]
    assert scale_to_range(np.array([[1.0, 5], [2, 5], [5, 5]])).tolist() == [
        [-1, 0],
        [-0.5, 0],
        [1, 0],
    ]
