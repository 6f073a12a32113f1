from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm

from avf.frames import Frames
from avf.recognition import hmm
from avf.recognition.mllt import fit_mllt, improve, objective

STATES = np.array([3, 5, 4])


def tokens(seed, mixing=None):
    rng, labels = np.random.default_rng(seed), np.tile(np.arange(3), 12)
    centres = np.random.default_rng(0).normal(0, 1.5, (3, 4, 3))
    lengths = rng.integers(6, 20, len(labels))
    sequences = [
        rng.normal(centres[w, np.arange(n) * 4 // n]) for w, n in zip(labels, lengths, strict=True)
    ]
    return Frames.of(sequences if mixing is None else [s @ mixing for s in sequences]), labels


def trained(seed=0):
    return hmm.Trainer(*tokens(seed), STATES).fit(mixtures=2, iterations=1)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-5)])
def test_likelihoods_agree_with_hmmlearn(dtype, tolerance, monkeypatch):
    monkeypatch.setattr(hmm, "BATCH_CELLS", 1000)
    models, frames = trained(), tokens(1)[0]
    expected = [[models.to_hmmlearn(w).score(token) for w in range(3)] for token in frames.split()]
    ours = hmm.log_likelihoods(models, frames.like(frames.data.astype(dtype)), final=False)
    np.testing.assert_allclose(ours, expected, rtol=tolerance)


def test_an_em_step_agrees_with_hmmlearn():
    models, (frames, labels) = trained(), tokens(0)
    ours = hmm.Trainer(frames, labels, STATES, shrink=0, floor=0, final=False).step(models)
    for word in range(3):
        own, before, after = (
            frames.select(labels == word),
            models.to_hmmlearn(word),
            ours.to_hmmlearn(word),
        )
        theirs = models.to_hmmlearn(word).set_params(n_iter=1).fit(own.data, own.lengths)
        for name in ("transmat_", "weights_", "means_"):
            np.testing.assert_allclose(getattr(after, name), getattr(theirs, name), atol=1e-6)
        # hmmlearn centres its variances on the old means.
        np.testing.assert_allclose(
            after.covars_ + (after.means_ - before.means_) ** 2, theirs.covars_, atol=1e-6
        )


def test_the_final_state_score_is_the_sum_over_complete_paths():
    models, token = trained(), tokens(1)[0].split()[0][:6]
    own = models.to_hmmlearn(0)
    densities = norm.logpdf(token[:, None, None], own.means_, np.sqrt(own.covars_)).sum(axis=-1)
    emissions, paths = logsumexp(densities + np.log(own.weights_), axis=-1), []
    for moves in combinations(range(1, 6), 2):
        path = np.searchsorted(moves, np.arange(6), "right")
        paths.append(
            emissions[range(6), path].sum() + np.log(own.transmat_[path[:-1], path[1:]]).sum()
        )
    assert hmm.log_likelihoods(models, Frames.of([token]))[0, 0] == pytest.approx(logsumexp(paths))


@given(st.integers(0, 1000))
def test_em_never_lowers_the_likelihood(seed):
    trainer = hmm.Trainer(*tokens(seed), STATES, shrink=0, floor=0)
    models, history = trainer.flat_start(), []
    for _ in range(4):
        models = trainer.step(models)
        history.append(trainer.log_likelihood)
    assert (np.diff(history) > -1e-6).all()


def test_a_token_shorter_than_the_models_is_scored_fairly():
    models, (frames, labels) = trained(), tokens(1)
    short = Frames.of([token[(np.arange(4) * 2 + 1) * len(token) // 8] for token in frames.split()])
    scores = hmm.score(models, short)
    assert (scores > -100).all()
    assert (scores.argmax(axis=1) == labels).mean() > 0.9


def test_constant_features_and_a_word_without_tokens_stay_finite():
    frames, labels = tokens(0)
    trainer = hmm.Trainer(frames.like(np.zeros_like(frames.data, "f4")), labels % 2, STATES)
    _, models = fit_mllt(trainer, trainer.fit())
    assert np.isfinite(hmm.score(models, trainer.frames)).all()


@given(st.integers(0, 1000), st.integers(2, 8))
def test_the_mllt_objective_never_falls(seed, size):
    roots = np.random.default_rng(seed).normal(size=(size, size, 2 * size))
    statistics, matrix, values = roots @ roots.transpose(0, 2, 1), np.eye(size), []
    for _ in range(6):
        values.append(objective(matrix, statistics, 50))
        matrix = improve(matrix, statistics, 50, sweeps=1)
    assert (np.diff(values) > -1e-8).all()
    assert values[-1] > values[0]


def test_mllt_raises_the_likelihood_of_correlated_features():
    frames, labels = tokens(0, np.eye(3) + 2)
    trainer = hmm.Trainer(frames, labels, STATES)
    models = trainer.fit(mixtures=1)
    before = hmm.log_likelihoods(models, frames)[range(36), labels].sum()
    matrix, models = fit_mllt(trainer, models)
    after = hmm.log_likelihoods(models, frames.like(frames.data @ matrix.T))[
        range(36), labels
    ].sum()
    assert after + len(frames.data) * np.linalg.slogdet(matrix)[1] > before + len(frames.data)
