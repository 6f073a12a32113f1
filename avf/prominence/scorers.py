"""The learned methods' linear scorers, and what the training part knows of each word.

A scorer judges a word by how far it departs from the same word in the training part. An unseen word
is held against the mean of all words. `words` are keys, as `word_keys` gives them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from avf.corpus.words import word_key
from avf.prominence import TEST

MEAN_PRIOR = 1  # as many imagined tokens pull a word's mean towards the common one
SPREAD_PRIOR = 10
CLIP = 4.0  # standard deviations: tracking errors must not dominate
RIDGE = 1.0
HISTORY_PRIOR = 4  # imagined tokens that are prominent as often as all words are


def word_keys(words: Sequence[str]) -> np.ndarray:
    return np.array([word_key(word) for word in words])


def cue_table(cue: str, values: np.ndarray) -> np.ndarray:
    """(words, features). Lengthening multiplies, so durations are taken as logarithms."""
    flat = values.reshape(len(values), -1)
    return np.log(flat + 0.1) if cue == "duration" else flat


def _rows_of(words: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each word's index among the sorted `known` ones, or −1."""
    row = np.searchsorted(known, words).clip(max=len(known) - 1)
    return np.where(known[row] == words, row, -1)


@dataclass
class CueScorer:
    """`means` and `spreads` have a row for each of the sorted `words`, then one for any other."""

    words: np.ndarray
    means: np.ndarray
    spreads: np.ndarray
    weights: np.ndarray

    def __call__(self, features: np.ndarray, words: np.ndarray) -> np.ndarray:
        """(words,) scores for (words, features) and the words' keys."""
        row = _rows_of(words, self.words)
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


@dataclass
class WordHistory:
    words: np.ndarray  # sorted
    values: np.ndarray  # a row for each, then one for any other

    def __call__(self, words: np.ndarray) -> np.ndarray:
        """(words, 2): by how many log odds each tends to prominence, and how familiar it is.

        Both are 0 for an unseen word, and the second rises to 1.
        """
        return self.values[_rows_of(words, self.words)]


def fit_history(words: np.ndarray, labels: np.ndarray) -> WordHistory:
    known, row, counts = np.unique(words, return_inverse=True, return_counts=True)
    share = (labels.sum() + 0.5) / (len(labels) + 1)
    rates = (np.bincount(row, labels) + HISTORY_PRIOR * share) / (counts + HISTORY_PRIOR)
    odds = np.log(rates / (1 - rates)) - np.log(share / (1 - share))
    values = np.column_stack([odds, counts / (counts + MEAN_PRIOR)])
    return WordHistory(known, np.vstack([values, np.zeros(2)]))


def _by_fold(split: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Masks of words to score, and of those to train on: all but these and the test words."""
    for fold in np.unique(split):
        held, train = split == fold, (split != fold) & (split != TEST)
        if train.any():
            yield held, train


def out_of_sample_scores(
    features: np.ndarray, words: np.ndarray, labels: np.ndarray, split: np.ndarray
) -> np.ndarray:
    """Test words by the whole training part's scorer, training words by the other inner folds'."""
    scores = np.zeros(len(labels), np.float32)
    for held, train in _by_fold(split):
        scorer = fit_scorer(features[train], words[train], labels[train])
        scores[held] = scorer(features[held], words[held])
    return scores


def out_of_sample_history(words: np.ndarray, labels: np.ndarray, split: np.ndarray) -> np.ndarray:
    """Likewise, (words, 2) from a `WordHistory`."""
    values = np.zeros((len(labels), 2))
    for held, train in _by_fold(split):
        values[held] = fit_history(words[train], labels[train])(words[held])
    return values
