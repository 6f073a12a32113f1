"""Alignments with one label a line: GRID's `.align`, HTK's `.lab` and CTM. Times are seconds."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from avf.corpus.textgrids import Interval
from avf.corpus.words import composed, is_spoken
from avf.errors import AvfError
from avf.files import read_text

TICKS_PER_SECOND = {".align": 25_000, ".lab": 10_000_000, ".ctm": 1}
CELL = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
SCORE = re.compile(r"[-+]?\d+\.?\d*(?:e[-+]?\d+)?", re.IGNORECASE)
CHANNELS = {"a": "1", "b": "2", "left": "1", "right": "2"}


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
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


def _names(cells: list[str]) -> list[str]:
    """From `name [score] {name [score]}`, lowest level first."""
    names, after_name = [], False
    for cell in cells:
        after_name = not (after_name and SCORE.fullmatch(cell))
        if after_name:
            names.append(cell)
    return names


def read_htk(path: Path) -> list[Interval]:
    """The highest level's labels. Each stands on its first line, and lasts until a pause."""
    lines = [(_interval(path, number, cells), _names(cells[2:])) for number, cells in _lines(path)]
    levels = max((len(names) for _, names in lines), default=1)
    words: list[Interval] = []
    is_open = False
    for interval, names in lines:
        if len(names) == levels:
            words.append(interval._replace(text=names[-1]))
            is_open = True
        elif len(names) == levels - 1 and not is_spoken(names[-1]):
            is_open = False
        elif is_open:
            words[-1] = words[-1]._replace(end=interval.end)
    return words


def read_ctm(path: Path) -> dict[str, list[Interval]]:
    """By `<recording> channel <number>`, or by the recording alone where no channel is meant."""
    by_owner: dict[str, list[Interval]] = {}
    for number, cells in _lines(path):
        interval = _interval(path, number, cells)
        channel = CHANNELS.get(cells[1].lower(), cells[1])
        suffix = f" channel {channel}" if channel.isdecimal() and int(channel) else ""
        by_owner.setdefault(composed(cells[0]) + suffix, []).append(interval)
    return {owner: sorted(intervals) for owner, intervals in by_owner.items()}
