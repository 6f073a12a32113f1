"""The tokens of a study, and their folds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from avf.clip import Clip
from avf.corpus.items import Items
from avf.evaluation.splits import deal_folds, inner_units
from avf.seeds import draw


@dataclass
class Tokens:
    """A `fold` of None stands for the final model, which trains on all tokens."""

    items: Items
    frames: np.ndarray  # (tokens, 2): the first 10 ms frame and the number of frames, padded
    vocabulary: list[str]
    folds: list[str]  # those that are tested

    @property
    def labels(self) -> np.ndarray:
        return self.items.label

    @property
    def lengths(self) -> np.ndarray:
        """In 10 ms frames."""
        return self.frames[:, 1]

    def testing(self, fold: str | None) -> np.ndarray:
        """The indices of the fold's test tokens."""
        return np.flatnonzero(self.items.fold == fold)

    def training(self, fold: str | None) -> np.ndarray:
        return np.flatnonzero(self.items.fold != fold)

    def has_unseen_speakers(self, fold: str | None) -> bool:
        """In this fold or, for the final model, in every fold that was tested."""
        if fold is None:
            return all(map(self.has_unseen_speakers, self.folds))
        speakers = self.items.speaker
        return not set(speakers[self.training(fold)]) & set(speakers[self.testing(fold)])

    def inner_folds(self, fold: str | None, count: int, seed: int) -> np.ndarray:
        """The inner fold of each token in the training part."""
        train = self.items.select(self.training(fold))
        unseen = self.has_unseen_speakers(fold)
        units = inner_units(train.unit.tolist(), train.speaker.tolist(), unseen, count)
        return deal_folds(units, train.label.tolist(), count, draw(seed, "inner"))

    def clips(
        self, utterance: Callable[[str], Clip], which: np.ndarray | None = None
    ) -> Iterator[Clip]:
        """The chosen tokens, each cut from what `utterance` gives for its id."""
        chosen = np.arange(len(self.items)) if which is None else which
        for name, rows in self.items.select(chosen).utterances():
            whole = utterance(name)
            for span in self.frames[chosen[rows]].tolist():
                yield whole.cut(span)

    def no_scores(self) -> np.ndarray:
        """(tokens, words) of NaN, which marks a token that is never tested."""
        return np.full((len(self.items), len(self.vocabulary)), np.nan)
