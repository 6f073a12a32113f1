"""What passes between prominence's steps.

A file of cues has (words, functionals, dimensions) for each cue, and a file of scores has
(splits, words) for each stream.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.items import Items
from avf.corpus.screening import Usable
from avf.prominence.functionals import durations

Cues = Mapping[str, np.ndarray]


@dataclass
class SpeakerWords:
    items: Items  # none, if the speaker is left out
    band: float | None  # this speaker's, in Hz


@dataclass
class SpeakerScreening:
    """The reasons are by id."""

    usable: list[Usable]
    faults: dict[str, str]
    left_out: dict[str, str]


@dataclass
class WordRows:
    rows: list[list[object]]  # of a table


@dataclass
class Splits:
    """Each word's inner fold, or `TEST`."""

    splits: np.ndarray  # (splits, words)
    search_split: np.ndarray | None  # (words,), if one search serves all splits


def read_words(paths: Sequence[Path]) -> Items:
    return Items.joined([archive.load(path, SpeakerWords).items for path in paths])


def usable_clips(screenings: Iterable[Path]) -> Iterator[Usable]:
    for path in screenings:
        screening = archive.load(path, SpeakerScreening)
        yield from (clip for clip in screening.usable if clip.utterance.id not in screening.faults)


def word_spans(words: Items) -> Iterator[tuple[str, np.ndarray]]:
    """Each utterance's id and (words, 2) spans."""
    return ((name, words.span[rows]) for name, rows in words.utterances())


def joined_cues(parts: Iterable[Cues]) -> dict[str, np.ndarray]:
    """Each cue's words, one part after the other."""
    by_cue = defaultdict(list)
    for part in parts:
        for cue, values in part.items():
            by_cue[cue].append(values)
    return {cue: np.concatenate(arrays) for cue, arrays in by_cue.items()}


def read_cues(words: Items, paths: Sequence[Path]) -> dict[str, np.ndarray]:
    """The durations, and the cues in the files, which are in the speakers' order."""
    timing = joined_cues({"duration": durations(spans)} for _, spans in word_spans(words))
    return timing | joined_cues(archive.Archive(path) for path in paths)
