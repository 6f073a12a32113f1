"""The learned methods, on synthetic words."""

import numpy as np
import pytest

from avf.evaluation.metrics import equal_error_rate, roc
from avf.logistic import sigmoid
from avf.prominence import TEST, learned, scorers
from avf.prominence.functionals import scale_to_range
from avf.prominence.stored_svms import fit_svms
from avf.prominence.svm import classify, squared_distances

COUNT = 4800
SPLIT, INDEX = np.arange(COUNT) // 6 % 4 - 1, np.arange(COUNT) % 6
IS_TEST = SPLIT == TEST
SEARCH = {"costs": [1, 8], "gammas": [0.5, 2]}


def eer(scores, labels):
    return equal_error_rate(*roc(scores[IS_TEST], labels[IS_TEST]))


def stacked(shares, *, unseen=False):
    """Ten words, each prominent with its share. The paper's stream sees their cues too."""
    rng = np.random.default_rng(0)
    word = rng.integers(10, size=COUNT)
    labels = rng.random(COUNT) < np.resize(shares, 10)[word]
    cues = 2 * rng.normal(size=(10, 4))[word] + rng.normal(size=(COUNT, 4)) + labels[:, None]
    papers = 2 * labels + rng.normal(size=COUNT)
    keys = np.where(IS_TEST & unseen, "new", word.astype(str))
    aware = scorers.out_of_sample_scores(cues.astype("f4"), keys, labels, SPLIT)
    history = scorers.out_of_sample_history(keys, labels, SPLIT)
    inputs = learned.stack_inputs(np.array([papers, aware]), history, INDEX)
    stack = learned.fit_stack(inputs[:, ~IS_TEST], labels[~IS_TEST], ["paper", "aware"])
    return stack.log_odds(inputs), stack.thresholds(inputs), papers, labels


@pytest.mark.parametrize("shares", [[0.1], [0.5], [0.02, 0.95]])
def test_it_adds_to_the_paper_whether_or_not_some_words_are_always_prominent(shares):
    odds, _, papers, labels = stacked(shares)
    assert eer(odds, labels) < 0.7 * eer(papers, labels)


@pytest.mark.parametrize("unseen", [False, True])
def test_probabilities_and_decisions_give_the_true_share(unseen):
    odds, thresholds, papers, labels = stacked([0.02, 0.2], unseen=unseen)
    for predicted in (sigmoid(odds), odds > thresholds):
        assert predicted[IS_TEST].mean() == pytest.approx(labels[IS_TEST].mean(), rel=0.15)
    assert eer(odds, labels) < eer(papers, labels) + 0.01


def test_the_other_words_mean_and_maximum_and_a_words_history():
    both = learned.beside_others(np.array([[1.0, 2, 6, 4]]), np.array([0, 1, 2, 0]))
    assert both[1].tolist() == [4, 3.5, 1.5, 0]
    np.testing.assert_allclose(both[2], [6.018, 6.007, 2.314, np.log(0.01)], atol=0.001)
    history = scorers.fit_history(np.array(list("aaaabbbb")), np.arange(8) < 4)
    expected = [[np.log(3), 0.8], [-np.log(3), 0.8], [0, 0]]
    np.testing.assert_allclose(history(np.array(list("abc"))), expected)


def test_stored_svms_score_new_words_as_the_grids_do():
    rng, split = np.random.default_rng(0), SPLIT[:600]
    labels, train = rng.random(600) < 0.3, split != TEST
    values = (rng.normal(size=(600, 5)) + labels[:, None]).clip(-1.5, 2.5)
    cues = {"a": values[:, :2], "b": values[:, 2:]}
    training = {cue: each[train] for cue, each in cues.items()}
    svms, _ = fit_svms(training, {"both": ["a", "b"]}, labels[train], split[train], **SEARCH)
    (found,) = svms({cue: each[~train] for cue, each in cues.items()}, ["both"])
    distances = squared_distances(scale_to_range(values))
    expected = classify(distances, labels, split[None], **SEARCH)[0, ~train]
    np.testing.assert_allclose(sigmoid(found), sigmoid(expected), atol=0.03)
