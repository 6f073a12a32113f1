"""The test rows of all pools in the one order that fusion and tables share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from avf.archive import Archive
from avf.evaluation.resampling import Resampling
from avf.prominence import TEST
from avf.steps.prominence.material import Words


class TestRows:
    """`word` and `repeat` say which word of `words` each row tests, in which split."""

    def __init__(self, pools: Sequence[dict[str, Any]], seed: int) -> None:
        self.words = Words([path for pool in pools for path in pool["words"]])
        self.splits = [Archive(pool["splits"])["splits"] for pool in pools]
        ends = np.cumsum([splits.shape[1] for splits in self.splits])
        self.labels = np.split(self.words.label, ends[:-1])
        self.indices = np.split(self.words.index, ends[:-1])
        tested = [np.nonzero(splits == TEST) for splits in self.splits]
        self.repeat = np.concatenate([repeat for repeat, _ in tested])
        self.word = np.concatenate([w + at for (_, w), at in zip(tested, [0, *ends], strict=False)])
        self.label = self.words.label[self.word]
        distinct, position = np.unique(self.word, return_inverse=True)
        speakers = list(self.words.speaker[distinct])
        of_words = Resampling.of(speakers, list(self.words.unit[distinct]), seed)
        self.resampling = replace(
            of_words, block=of_words.block[position], speaker=of_words.speaker[position]
        )
        self.speakers, speaker = np.unique(speakers, return_inverse=True)
        self.speaker = speaker[position]
