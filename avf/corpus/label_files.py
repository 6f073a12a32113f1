"""Alignments with one label a line: GRID's `.align`, HTK's `.lab` and CTM. Times are seconds."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path
from statistics import median_low

from avf.corpus.textgrids import Interval
from avf.corpus.words import composed, is_spoken
from avf.errors import AvfError
from avf.files import read_text

TICKS_PER_SECOND = {".align": 25_000, ".lab": 10_000_000, ".ctm": 1}
CELL = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
SCORE = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[-+]inf", re.IGNORECASE)
CHANNELS = {"a": "1", "b": "2", "left": "1", "right": "2"}
LONGEST_PHONE = 0.16  # seconds, as a file's median
Line = tuple[int, list[str]]  # its number and its cells


def _lines(path: Path) -> Iterator[Line]:
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip() == "///":  # what follows in an HTK file is a less likely alternative
            return
        if line.strip() not in ("", ".") and not line.lstrip().startswith((";;", "#")):
            yield number, [quoted or plain for quoted, plain in CELL.findall(line)]


def _interval(path: Path, number: int, cells: list[str]) -> Interval:
    kind = path.suffix.lower()
    try:
        first, second, text = cells[2:5] if kind == ".ctm" else cells[:3]
        start, end = (float(cell) / TICKS_PER_SECOND[kind] for cell in (first, second))
        end += start if kind == ".ctm" else 0
        if not 0 <= start <= end < math.inf:
            raise ValueError
    except ValueError:
        layout = "recording channel start duration word" if kind == ".ctm" else "start end word"
        line = " ".join(cells)[:60]
        raise AvfError(
            f"{path}:{number}: expected '{layout}' with times in order, not '{line}'"
        ) from None
    return Interval(round(start, 7), round(end, 7), text, number)


def read_align(path: Path) -> list[Interval]:
    return [_interval(path, number, cells) for number, cells in _lines(path)]


def _names(cells: list[str], *, digits_are_names: bool) -> list[str]:
    """From `name [score] {name [score]}`, lowest level first."""
    names, after_name = [], False
    for cell in takewhile(lambda cell: not cell.startswith(";"), cells):
        is_score = (
            after_name and SCORE.fullmatch(cell) and not (digits_are_names and cell.isdecimal())
        )
        after_name = not is_score
        if after_name:
            names.append(cell)
    return names


def read_htk(path: Path) -> list[Interval]:
    """The highest level's labels. Each stands on its first line, and lasts until a pause."""
    lines = [(_interval(path, number, cells), cells[2:]) for number, cells in _lines(path)]
    spoken = [(interval, cells) for interval, cells in lines if is_spoken(interval.text)]
    unscored = any(len(cells) == 1 for _, cells in spoken)
    named = [(interval, _names(cells, digits_are_names=unscored)) for interval, cells in lines]
    levels = max((len(names) for _, names in named), default=1)
    lengths = [interval.end - interval.start for interval, _ in spoken]
    # The phones of a word that is spoken alone are longer than a sentence's.
    if levels > 1 and lengths and median_low(lengths) > LONGEST_PHONE * (1 + 1 / len(lengths)):
        line = next(interval.line for interval, names in named if len(names) == levels)
        raise AvfError(
            f"{path}:{line}: several labels, but the lines are too long to be phones; "
            "keep one label a line, in quotes if it has spaces"
        )
    words: list[Interval] = []
    is_open = False
    for interval, names in named:
        if len(names) == levels:
            words.append(interval._replace(text=names[-1]))
            is_open = True
        elif len(names) == levels - 1 and not is_spoken("".join(names[-1:])):
            is_open = False
        elif is_open:
            words[-1] = words[-1]._replace(end=interval.end)
    return words


def _ctm_intervals(path: Path, lines: list[Line]) -> list[Interval]:
    return sorted(_interval(path, number, cells) for number, cells in lines)


def read_ctm(path: Path) -> dict[str, Callable[[], list[Interval]]]:
    """A reader for each `<recording> channel <number>`, or recording where no channel is meant."""
    lines = list(_lines(path))
    tracks = {tuple(cells[:2]) for _, cells in lines if len(cells) > 1}
    from_zero = any(channel == "0" and (name, "1") in tracks for name, channel in tracks)
    numbers = CHANNELS | ({"0": "1", "1": "2"} if from_zero else {})
    by_owner: dict[str, list[Line]] = {}
    for number, cells in lines:
        if len(cells) < 5:
            _interval(path, number, cells)  # raises: there is no telling whose line this is
        channel = numbers.get(cells[1].lower(), cells[1])
        suffix = f" channel {channel}" if channel.isdecimal() and int(channel) else ""
        by_owner.setdefault(composed(cells[0]) + suffix, []).append((number, cells))
    return {owner: partial(_ctm_intervals, path, owned) for owner, owned in by_owner.items()}
