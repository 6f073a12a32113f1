"""The learned methods: a linear scorer for each cue, and a fusion fitted to out-of-sample scores.

A word is judged by how far it departs from the same word in the training part. An unseen word is
held against the mean of all words.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avf.corpus.words import word_key
from avf.logistic import fit_logistic, logits
from avf.prominence import TEST
from avf.prominence.fusion import two_classes

MEAN_PRIOR = 1  # as many imagined tokens pull a word's mean towards the common one
SPREAD_PRIOR = 10
CLIP = 4.0  # standard deviations: tracking errors must not dominate
RIDGE = 1.0
STACK_RIDGE = 30.0
OTHERS_SCALE = 0.5  # their weights are held closer to zero than the word's own


def word_keys(words: Sequence[str]) -> np.ndarray:
    return np.array([word_key(word) for word in words])


def cue_table(cue: str, values: np.ndarray) -> np.ndarray:
    """(words, features). Lengthening multiplies, so durations are taken as logarithms."""
    flat = values.reshape(len(values), -1)
    return np.log(flat + 0.1) if cue == "duration" else flat


@dataclass
class CueScorer:
    """`means` and `spreads` have a row for each of the sorted `words`, then one for any other."""

    words: np.ndarray
    means: np.ndarray
    spreads: np.ndarray
    weights: np.ndarray

    def __call__(self, features: np.ndarray, words: np.ndarray) -> np.ndarray:
        """(words,) scores for (words, features) and the words' keys."""
        row = np.searchsorted(self.words, words).clip(max=len(self.words) - 1)
        row = np.where(self.words[row] == words, row, -1)
        departure = features - self.means[row]
        return (departure / self.spreads[row]).clip(-CLIP, CLIP) @ self.weights


def fit_scorer(features: np.ndarray, words: np.ndarray, labels: np.ndarray) -> CueScorer:
    """A regularised linear discriminant of the words' departures."""
    order = np.argsort(words, kind="stable")
    features, words, labels = features[order], words[order], labels[order]
    known, starts, row, counts = np.unique(
        words, return_index=True, return_inverse=True, return_counts=True
    )
    centre, counts = features.mean(axis=0), counts[:, None].astype(np.float32)
    residual = features - centre
    # Each training word is left out of its own mean and spread, as a test word is.
    sums = np.add.reduceat(residual, starts)
    departure = residual - (sums[row] - residual) / (counts[row] - 1 + MEAN_PRIOR)
    squares = np.square(departure)
    common = squares.mean(axis=0) + 1e-10
    scatter = np.add.reduceat(squares, starts) + SPREAD_PRIOR * common
    spread = np.sqrt(np.maximum(scatter[row] - squares, common) / (counts[row] - 1 + SPREAD_PRIOR))
    scaled = (departure / spread).clip(-CLIP, CLIP)
    scaled -= scaled.mean(axis=0)
    covariance = scaled.T @ scaled / len(scaled) + RIDGE * np.eye(scaled.shape[1], dtype=np.float32)
    return CueScorer(
        known,
        centre + np.vstack([sums / (counts + MEAN_PRIOR), np.zeros_like(common)]),
        np.sqrt(np.vstack([scatter / (counts + SPREAD_PRIOR), residual.var(axis=0) + 1e-10])),
        np.linalg.solve(covariance, scaled[labels].sum(axis=0) / max(labels.sum(), 1)),
    )


def out_of_sample(
    features: np.ndarray, words: np.ndarray, labels: np.ndarray, split: np.ndarray
) -> np.ndarray:
    """Test words by the whole training part's scorer, training words by the other inner folds'."""
    scores = np.zeros(len(labels), np.float32)
    for fold in np.unique(split):
        held, train = split == fold, (split != fold) & (split != TEST)
        if train.any():
            scorer = fit_scorer(features[train], words[train], labels[train])
            scores[held] = scorer(features[held], words[held])
    return scores


def beside_others(scores: np.ndarray, word_index: np.ndarray) -> np.ndarray:
    """(2 × cues, words): the scores, then the mean of the utterance's other words' (or 0)."""
    starts = np.flatnonzero(word_index == 0)
    utterance = np.cumsum(word_index == 0) - 1
    others = np.maximum(np.bincount(utterance) - 1, 1)[utterance]
    totals = np.add.reduceat(scores, starts, axis=1)[:, utterance]
    return np.vstack([scores, (totals - scores) / others])


@dataclass
class Stack:
    weights: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """(words,) log odds of prominence, from the output of `beside_others`."""
        return logits(inputs.T, self.weights)


def fit_stack(inputs: np.ndarray, labels: np.ndarray) -> Stack:
    """`inputs` are from `beside_others`, and `labels` is (words,)."""
    spread = inputs[: len(inputs) // 2].std(axis=1) + 1e-9
    scale = np.concatenate([1 / spread, OTHERS_SCALE / spread])
    return Stack(fit_logistic(inputs.T * scale, labels, ridge=STACK_RIDGE) * np.append(scale, 1))


class LearnedFusion:
    """A `Stack` as a fusion of (2 × cues, words, 2) scores."""

    def fit(self, scores: np.ndarray, labels: np.ndarray) -> None:
        self._stack = fit_stack(scores[..., 1], labels > 0)

    def decision_function(self, scores: np.ndarray) -> np.ndarray:
        return two_classes(self._stack(scores[..., 1]))
