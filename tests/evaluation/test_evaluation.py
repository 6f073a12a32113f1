import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from avf.evaluation.intervals import snr_gain
from avf.evaluation.metrics import area_under, equal_error_rate, roc, weighted_eers_and_areas
from avf.evaluation.splits import deal_folds, hold_out, linked_units


@pytest.mark.parametrize(
    ("scores", "labels", "expected"),
    [
        ([1, 1, 1, 1], [0, 0, 0, 1], 0.5),
        ([1, 2, 3, 4], [0, 0, 1, 1], 0),
        ([4, 3, 2, 1], [0, 0, 1, 1], 1),
        ([1, 2, 2, 3], [0, 0, 1, 1], 0.25),
        ([1, 2, 3], [1, 1, 1], np.nan),
        ([1, 2, 3], [0, 0, 0], np.nan),
    ],
)
def test_eer_on_tied_separable_and_one_class_scores(scores, labels, expected):
    assert equal_error_rate(*roc(np.array(scores), np.array(labels, bool))) == pytest.approx(
        expected, nan_ok=True
    )


@given(st.integers(0, 1000))
def test_auc_agrees_with_scikit_learn_and_weights_equal_leaving_out(seed):
    rng, labels = np.random.default_rng(seed), np.arange(300) % 5 == 0
    scores, unit = np.round(rng.normal(size=300) + labels, 1), np.arange(300) % 3
    assert area_under(*roc(scores, labels)) == pytest.approx(roc_auc_score(labels, scores))
    expected = equal_error_rate(*roc(scores[unit > 0], labels[unit > 0]))
    ((eer, _),) = weighted_eers_and_areas(scores, labels, unit, np.array([[0, 1, 1]]))
    assert eer == pytest.approx(expected)


@given(st.integers(0, 1000), st.integers(2, 6))
def test_folds_keep_units_whole_balanced_and_free_of_row_order(seed, folds):
    rng = np.random.default_rng(seed)
    units = rng.integers(30, size=100).astype(str)
    fold, order = deal_folds(list(units), [0] * 100, folds, seed), rng.permutation(100)
    assert (deal_folds(list(units[order]), [0] * 100, folds, seed) == fold[order]).all()
    sizes = [len(set(units[fold == k])) for k in range(folds)]
    assert sum(sizes) == len(set(units))
    assert max(sizes) - min(sizes) <= 1


@given(st.integers(0, 1000))
def test_random_splits_are_stratified(seed):
    labels = np.arange(100) < 20
    tests = [
        hold_out([f"u{i}" for i in range(100)], labels.tolist(), 0.25, seed, r) for r in range(8)
    ]
    assert {(test[labels].sum(), test[~labels].sum()) for test in tests} == {(5, 20)}
    assert (np.sum(tests, axis=0) == 2).all()
    assert len({test.tobytes() for test in tests}) == 8


def test_groups_link_units_at_any_remove():
    assert linked_units(list("abbcd"), ["x", "x", "y", "y", None]) == list("aaaad")


def test_snr_gain():
    snrs, audio = np.array([0, 10, 20]), np.array([60, 30, 10])
    assert snr_gain(snrs, audio, 20) == (15, False)
    assert snr_gain(snrs, audio, 5) == (20, True)
    assert np.isnan(snr_gain(snrs, audio, 70)[0])
