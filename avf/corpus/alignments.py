"""The words of an alignment file, in seconds, and which of them are a row's."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from avf.corpus.label_files import TICKS_PER_SECOND, read_align, read_ctm, read_htk
from avf.corpus.textgrids import Interval
from avf.corpus.tiers import (
    READERS,
    SpeakerTiers,
    TierNames,
    levels_of,
    require_times,
    speakers_tiers,
)
from avf.corpus.words import TOLERANCE, Word, composed, is_spoken, word_key
from avf.errors import AvfError

USUAL_TIERS = TierNames()
SHORTEST_TYPICAL_WORD = 0.04
ROUNDING = 0.011  # seconds by which words may overlap: times are often given to 10 ms
# By recording (CTM) or speaker (tiers): the words, or what is wrong with them.
Alignment = Mapping[str, list[Word] | str]


def _words(
    path: Path, read: Callable[[], list[Interval]], vocabulary: Container[str]
) -> list[Word]:
    words: list[Word] = []
    for start, end, text, line in read():
        if not (is_spoken(text) or word_key(text) in vocabulary):
            continue
        where = f"{path}:{line}" if line else f"{path}, at {start:g} s"
        if end < start:
            raise AvfError(f"{where}: '{text}' ends before it starts")
        if words and start < words[-1].end - ROUNDING:
            raise AvfError(f"{where}: '{text}' overlaps the word before it")
        start = max(start, words[-1].end) if words else start
        words.append(Word(text, start, max(start, end), {}))
    if words and (typical := median(w.end - w.start for w in words)) < SHORTEST_TYPICAL_WORD:
        kind = path.suffix.lower()
        raise AvfError(
            f"{path}: a typical word lasts {typical:.2g} s, so the times are in the wrong "
            f"unit; {kind} files count in 1/{TICKS_PER_SECOND.get(kind, 1):,} s"
        )
    return words


def _marked_words(path: Path, tiers: SpeakerTiers, vocabulary: Container[str]) -> list[Word]:
    require_times(path, tiers.words)
    labelled = [interval for interval in tiers.words.intervals if interval.text]
    words = _words(path, partial(sorted, labelled), vocabulary)
    for name, tier in tiers.marks.items():
        for word, level in zip(words, levels_of(path, name, tier, words), strict=True):
            if level is not None:
                word.levels[name] = level
    return words


def read_alignment(
    path: Path, vocabulary: Container[str] = (), tiers: TierNames = USUAL_TIERS
) -> Alignment:
    """A label in the `vocabulary` of word keys is a word, even if others use it for a pause."""
    kind = path.suffix.lower()
    if kind not in READERS and kind not in TICKS_PER_SECOND:
        raise AvfError(f"{path}: an alignment is a .TextGrid, .eaf, .align, .lab or .ctm file")
    if not path.is_file():
        raise AvfError(f"no such file: {path}")
    if kind in READERS:
        readers = {
            owner: partial(_marked_words, path, owned, vocabulary)
            for owner, owned in speakers_tiers(path, tiers).items()
        }
    else:
        read = read_htk if kind == ".lab" else read_align
        labels = read_ctm(path) if kind == ".ctm" else {"": partial(read, path)}
        readers = {
            owner: partial(_words, path, reader, vocabulary) for owner, reader in labels.items()
        }
    alignment: dict[str, list[Word] | str] = {}
    for owner, reader in readers.items():
        try:
            alignment[owner] = reader()
        except AvfError as error:  # only the rows that take these words are affected
            alignment[owner] = str(error)
    if not any(alignment.values()):
        raise AvfError(f"{path}: there are no words in it")
    return alignment


def recording_of(owner: str) -> str:
    return re.sub(r" channel \d+$", "", owner)


def _owner(path: str, alignment: Alignment, names: Sequence[str], channel: int | None) -> str:
    """The first of `names` that the file has or, if it has words for only one, that one."""
    recordings = list(dict.fromkeys(map(recording_of, alignment)))
    named = [name for name in map(composed, names) if name in recordings]
    if not named and len(recordings) > 1:
        raise AvfError(
            f"{path}: has words for '{recordings[0]}' and others, but not for '{names[0]}'; "
            "a manifest's 'speaker' or 'id' says whose to take"
        )
    recording = (named or recordings)[0]
    owners = [owner for owner in alignment if recording_of(owner) == recording]
    if channel and (of_channel := f"{recording} channel {channel}") in owners:
        return of_channel
    if channel and recording not in owners:
        raise AvfError(f"{path}: has words for '{owners[0]}', but none for the row's {channel=}")
    if len(owners) > 1:
        raise AvfError(f"{path}: has words for '{owners[0]}' and another; give the row a channel")
    return owners[0]


def select_words(
    path: str,
    alignment: Alignment,
    names: Sequence[str],
    start: float,
    end: float,
    channel: int | None = None,
) -> list[Word]:
    """The words from `start` to `end` of a row that goes by these `names`."""
    found = alignment[_owner(path, alignment, names, channel)]
    if isinstance(found, str):
        raise AvfError(found)
    words = [Word(*word) for word in found if start <= (word[1] + word[2]) / 2 < end]
    clock = "word times count from the start of the whole recording"
    if not words:
        raise AvfError(f"{path}: no word lies between {start:g} and {end:g} s; {clock}")
    for word in (words[0], words[-1]):
        if word.start < start - TOLERANCE or word.end > end + TOLERANCE:
            raise AvfError(f"{path}: the row's start or end cuts '{word.text}' in two; {clock}")
    return words
