"""The tokens of a study, and their folds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from avf.clip import Clip
from avf.corpus.items import Items
from avf.evaluation.splits import deal_folds, inner_units
from avf.recognition.features import padded_span
from avf.seeds import draw


@dataclass
class Tokens:
    """A `fold` of None stands for the final model, which trains on all tokens."""

    items: Items
    vocabulary: list[str]
    folds: list[str]  # those that are tested

    @property
    def labels(self) -> np.ndarray:
        return self.items.label

    def spans(self, padding: float) -> np.ndarray:
        """(tokens, 2): the first 10 ms frame and the number of frames, with `padding` seconds."""
        spans = zip(self.items.span.tolist(), self.items.recorded.tolist(), strict=True)
        return np.array([padded_span(span, padding, within) for span, within in spans])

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

    def clips(self, utterance: Callable[[str], Clip]) -> Iterator[Clip]:
        """Each token's whole utterance, which `utterance` is asked for once."""
        for name, rows in self.items.utterances():
            yield from [utterance(name)] * len(rows)

    def no_scores(self) -> np.ndarray:
        """(tokens, words) of NaN, which marks a token that is never tested."""
        return np.full((len(self.items), len(self.vocabulary)), np.nan)
