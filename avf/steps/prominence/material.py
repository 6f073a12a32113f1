"""Reading what earlier prominence steps stored."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from avf.archive import Archive
from avf.prominence.functionals import durations


class Words:
    """The word tables of one or more speakers, joined, with columns as arrays."""

    def __init__(self, paths: Sequence[str]) -> None:
        tables = [Archive(path)["table"] for path in paths]

        def column(name: str, dtype: type = object) -> np.ndarray:
            return np.array([value for table in tables for value in table[name]], dtype)

        self.id, self.speaker, self.unit = column("id"), column("speaker"), column("unit")
        self.fold, self.word = column("fold"), column("word")
        self.index, self.label = column("word_index", int), column("label", bool)
        self.spans = np.c_[column("start", float), column("end", float)]

    def __len__(self) -> int:
        return len(self.id)

    def utterances(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each utterance's id and word spans."""
        for name, words in groupby(range(len(self)), self.id.__getitem__):
            yield name, self.spans[list(words)]

    def cues(self, paths: Sequence[str]) -> dict[str, np.ndarray]:
        """Each cue's (words, functionals, dimensions), from feature files in speaker order."""
        parts = {"duration": [durations(spans) for _, spans in self.utterances()]}
        for path in paths:
            for cue, values in Archive(path).items():
                parts.setdefault(cue, []).append(values)
        return {cue: np.concatenate(own) for cue, own in parts.items()}


def by_cue(utterances: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    cues = utterances[0] if utterances else ()
    return {cue: np.concatenate([own[cue] for own in utterances]) for cue in cues}
