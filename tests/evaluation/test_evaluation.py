import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from avf.evaluation.intervals import rate_interval, relative_reduction, snr_gain
from avf.evaluation.metrics import area_under, equal_error_rate, roc, weighted_eers
from avf.evaluation.resampling import Resampling
from avf.evaluation.splits import deal, hold_out, linked_units

TRIALS = 600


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
    assert weighted_eers(scores, labels, unit, np.array([[0, 1, 1]]))[0] == pytest.approx(expected)


@given(st.integers(0, 1000), st.integers(2, 6))
def test_folds_keep_units_whole_balanced_and_free_of_row_order(seed, folds):
    rng = np.random.default_rng(seed)
    units = rng.integers(30, size=100).astype(str)
    fold, order = deal(list(units), [0] * 100, folds, seed), rng.permutation(100)
    assert (deal(list(units[order]), [0] * 100, folds, seed) == fold[order]).all()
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


def test_zero_errors_get_wilsons_upper_bound():
    expected = proportion_confint(0, 200, method="wilson")[1]
    assert rate_interval(np.zeros(5), 200, jackknife=True) == pytest.approx(
        (0, 0, expected), abs=1e-4
    )


def test_a_few_errors_of_one_speaker_are_no_clear_difference():
    resampling = Resampling.of(list("abcd"), [], 0)
    method, baseline = (
        resampling.means(np.array(own) / 21) for own in ([0, 0, 1, 0], [0, 0, 5, 1])
    )
    estimate, low, high = relative_reduction(method, baseline, jackknife=True)
    assert (estimate, low < 0, high) == (pytest.approx(5 / 6), True, 1)


def test_snr_gain():
    snrs, audio = np.array([0, 10, 20]), np.array([60, 30, 10])
    assert snr_gain(snrs, audio, 20) == (15, False)
    assert snr_gain(snrs, audio, 5) == (20, True)
    assert np.isnan(snr_gain(snrs, audio, 70)[0])


def covers(interval, truth):
    return interval[1] <= truth <= interval[2]


@pytest.mark.parametrize("speakers", [4, 11, 56])
def test_intervals_of_error_rates_and_reductions_cover_the_truth(speakers):
    rng, speaker = np.random.default_rng(0), np.repeat(np.arange(speakers), 48)
    resampling, hits = Resampling.of(list(speaker), [], 0), []
    worse, better = (norm.cdf(mean / np.sqrt(1 + 0.3**2 + 0.1**2)) for mean in (-0.5, -0.9))
    for _ in range(TRIALS):
        hard = rng.normal(0, 0.3, speakers)[speaker] + rng.normal(0, 0.8, len(speaker))
        first, second = (
            resampling.means(
                mean + hard + rng.normal(0, 0.1, speakers)[speaker] + rng.normal(0, 0.6, len(hard))
                > 0
            )
            for mean in (-0.5, -0.9)
        )
        rate, reduction = (
            rate_interval(first, len(hard), jackknife=True),
            relative_reduction(second, first, jackknife=True),
        )
        hits.append((covers(rate, worse), covers(reduction, 1 - better / worse)))
    print(speakers, np.mean(hits, axis=0))
    assert np.mean(hits, axis=0) == pytest.approx(0.94, abs=0.04)


@pytest.mark.parametrize("speakers", [4, 11, 56])
def test_eer_intervals_cover_the_truth_when_repeats_overlap(speakers):
    rng, speaker = np.random.default_rng(0), np.repeat(np.arange(speakers), 200)
    labels, resampling = np.arange(len(speaker)) % 8 == 0, Resampling.of(list(speaker), [], 0)
    truth, hits = norm.cdf(-2 / (np.hypot(1, 0.3) + np.sqrt(1 + 0.3**2 + 0.4**2))), []
    for _ in range(TRIALS):
        word = labels * rng.normal(2, 0.4, speakers)[speaker] + rng.normal(size=len(speaker))
        rows = np.nonzero(rng.random((10, len(word))) < 0.25)[1]
        eers = weighted_eers(
            word[rows] + rng.normal(0, 0.3, len(rows)),
            labels[rows],
            speaker[rows],
            resampling.weights,
        )
        hits.append(covers(rate_interval(eers, labels.sum(), jackknife=True), truth))
    print(speakers, np.mean(hits))
    assert np.mean(hits) == pytest.approx(0.94, abs=0.04)
