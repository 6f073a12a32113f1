"""What the quick check tells the jobs of a corpus. Times are seconds."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from avf.corpus.sources import Source
from avf.corpus.words import Word
from avf.records import restore

Listing = TypeVar("Listing")


@dataclass
class SoundSpan:
    """An utterance's sound, on its file's clock. Tracks and channels count from 1."""

    id: str
    file: Source
    start: float
    end: float
    rate: int  # the file's own, in Hz
    track: int | None = None
    channel: int | None = None


@dataclass
class PictureSpan:
    """An utterance's picture. `landmarks` are x, y, x, y, ... in the decoded frames' pixels."""

    id: str
    file: Source
    start: float
    end: float
    landmarks: list[float] | None = None
    landmark_time: float = 0  # from `start`


@dataclass
class Transcripts:
    words: dict[str, list[str]]  # by id
    lexicon: dict[str, list[str]]  # each word's pronunciations


@dataclass
class StoredFiles:
    rate: float  # frames a second
    files: dict[str, Source]  # by id


@dataclass
class Utterance:
    """A row that a study uses. Its `words` count from `start`; without them it is one token."""

    id: str
    speaker: str
    unit: str  # rows of one unit stay on one side of every split
    fold: str
    start: float
    duration: float
    words: list[Word]
    sentence: list[str]  # in the study of sentences, its words with or without times
    labels: list[int | None]  # for each word; None for one that the study passes over
    file_name: str
    recording: str | None  # the same for all rows whose sound is one channel of one content
    sound_start: float  # on the clock of that recording


class SpeakerAgreement(NamedTuple):
    speaker: str
    kappa: float
    prominent_from: int
    kept: bool


@dataclass
class Overview:
    """Of a whole corpus. `faults` and `left_out` give the reason for each id."""

    rows: int
    vocabulary: list[str]
    folds: list[str]
    hears: bool  # whether any method uses the sound
    faults: dict[str, str]
    left_out: dict[str, str]
    agreement: list[SpeakerAgreement]


def read_listing(path: Path, kind: type[Listing]) -> Listing:
    return restore(kind, json.loads(path.read_text(encoding="utf-8")))
