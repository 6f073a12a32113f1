"""The test words of all pools and splits, in the one order that fusion and tables share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from avf import archive
from avf.evaluation.sample import Outcome, Sample
from avf.prominence import TEST
from avf.prominence.steps.records import Splits, read_words


@dataclass
class Detection:
    """Of one method in one condition."""

    scores: np.ndarray  # log odds, for each row of `TestedWords`
    weight: float  # the mean λ, or NaN
    roc: np.ndarray  # (points, 2) of false-alarm and hit rates
    outcome: Outcome
    areas: np.ndarray  # the replicates of the AUC


class TestedWords:
    """A row for each test of a word: `word` is its index in `words`, and `repeat` the split's."""

    def __init__(self, words: Sequence[Path], splits: Sequence[Path], seed: int) -> None:
        self.words = read_words(words)
        self.splits = [archive.load(path, Splits).splits for path in splits]  # by pool
        ends = np.cumsum([pool.shape[1] for pool in self.splits])
        self.pools = np.split(np.arange(len(self.words)), ends[:-1])  # their words' indices
        repeats, indices = [], []
        for members, pool_splits in zip(self.pools, self.splits, strict=True):
            repeat, word = np.nonzero(pool_splits == TEST)
            repeats.append(repeat)
            indices.append(members[word])
        self.repeat, self.word = np.concatenate(repeats), np.concatenate(indices)
        self.label = self.words.label[self.word].astype(bool)

        # A word that is tested in several splits is resampled as one.
        distinct, position = np.unique(self.word, return_inverse=True)
        tested = self.words.select(distinct)
        self.sample = Sample.of(tested, max(int(tested.label.sum()), 1), seed)
        of_words = self.sample.resampling
        self.sample.resampling = replace(
            of_words, block=of_words.block[position], speaker=of_words.speaker[position]
        )
