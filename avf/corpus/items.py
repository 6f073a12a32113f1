"""The table of what a study classifies: tokens in recognition, words in prominence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from avf.corpus.screening import Usable


@dataclass
class Items:
    """Columns with a row for each item. An utterance's items follow one another."""

    id: np.ndarray  # the utterance's
    speaker: np.ndarray
    unit: np.ndarray
    fold: np.ndarray
    index: np.ndarray  # of the word in its utterance, from 0
    word: np.ndarray
    label: np.ndarray  # the class, from 0
    origin: np.ndarray  # the utterance's start in its recording, in seconds
    span: np.ndarray  # (items, 2): start and end, in seconds from `origin`
    recorded: np.ndarray  # (items, 2): how far padding may reach

    @classmethod
    def of(cls, clips: Iterable[Usable]) -> "Items":
        """The words that have a label."""
        labelled = [
            (clip, index)
            for clip in clips
            for index, label in enumerate(clip.utterance.labels)
            if label is not None
        ]
        rows = [clip.utterance for clip, _ in labelled]
        words = [clip.words[index] for clip, index in labelled]
        return cls(
            id=np.array([row.id for row in rows], str),
            speaker=np.array([row.speaker for row in rows], str),
            unit=np.array([row.unit for row in rows], str),
            fold=np.array([row.fold for row in rows], str),
            index=np.array([index for _, index in labelled], int),
            word=np.array([word.text for word in words], str),
            label=np.array([clip.utterance.labels[index] for clip, index in labelled], int),
            origin=np.array([row.start for row in rows], float),
            span=np.array([(word.start, word.end) for word in words], float).reshape(-1, 2),
            recorded=np.array([clip.recorded for clip, _ in labelled], float).reshape(-1, 2),
        )

    @classmethod
    def joined(cls, parts: Sequence["Items"]) -> "Items":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.id)

    def select(self, which: np.ndarray) -> "Items":
        """The rows of a mask or of indices."""
        return Items(*(column[which] for column in vars(self).values()))

    def times(self) -> tuple[list[float], list[float]]:
        """The starts and ends in their recordings, as the tables give them."""
        starts, ends = (self.origin + self.span.T).tolist()
        return [round(time, 4) for time in starts], [round(time, 4) for time in ends]

    def utterances(self) -> Iterator[tuple[str, list[int]]]:
        """Each utterance's id and rows."""
        ids = self.id.tolist()
        for name, rows in groupby(range(len(ids)), ids.__getitem__):
            yield name, list(rows)
