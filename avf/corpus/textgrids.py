"""Praat's TextGrid files, read as Praat reads them."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from avf.errors import AvfError

# To Praat, the file is a stream of strings, numbers and flags. All else is comment.
TOKEN = re.compile(
    r"""
    "(?P<string>(?:[^"]|"")*)"
    | <(?P<flag>\w+)>
    | (?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?![^\s!])
    | ![^\r\n]* | \[[^\]"]*\] | [^\s="]+
    """,
    re.VERBOSE,
)
LINE_END = re.compile(r"\r\n|\r|\n")


class Interval(NamedTuple):
    """Times in seconds. A point has no length. `line` is its line in the file, or 0."""

    start: float
    end: float
    text: str
    line: int


@dataclass
class Tier:
    name: str
    has_points: bool
    intervals: list[Interval]


class _Tokens:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, LINE_END.sub("\n", text)
        self._matches = (match for match in TOKEN.finditer(self._text) if match.lastgroup)
        self.line, self._position = 1, 0

    def take(self, kind: str) -> str:
        """The next token, which must be a `string`, `number` or `flag`."""
        match = next(self._matches, None)
        if match is None:
            raise AvfError(f"{self._path}: not a valid TextGrid: it is cut short")
        self.line += self._text.count("\n", self._position, match.start())
        self._position = match.start()
        if match.lastgroup != kind:
            found = " ".join(match[0].split())[:30]
            raise AvfError(
                f"{self._path}:{self.line}: not a valid TextGrid: expected a {kind}, not {found}"
            )
        return match[kind].replace('""', '"')

    def number(self) -> float:
        return float(self.take("number"))

    def count(self) -> range:
        return range(int(min(self.number(), len(self._text))))

    def are_used_up(self) -> bool:
        return next(self._matches, None) is None


def _text_of(path: Path) -> str:
    data = path.read_bytes()
    if data.startswith(b"ooBinaryFile"):
        raise AvfError(f"{path}: a binary TextGrid; in Praat, save it as a text file")
    try:  # Praat saves UTF-16 when it must
        return data.decode("utf-16" if data[:2] in (BOM_UTF16_LE, BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeError:
        raise AvfError(f"{path}: the encoding is not UTF-8 or UTF-16; save it as UTF-8") from None


def _read_tier(tokens: _Tokens) -> Tier:
    has_points = tokens.take("string") != "IntervalTier"
    tier = Tier(tokens.take("string").strip(), has_points, [])
    tokens.number(), tokens.number()  # its own start and end
    for _ in tokens.count():
        start, line = tokens.number(), tokens.line
        end = start if has_points else tokens.number()
        tier.intervals.append(Interval(start, end, tokens.take("string").strip(), line))
    return tier


def read_textgrid(path: Path) -> list[Tier]:
    text = _text_of(path)
    if not text.strip():
        raise AvfError(f"{path}: the TextGrid is empty")
    if not re.match(r'[^"]*"ooTextFile[^"]*"[^"]*"TextGrid"', text):
        raise AvfError(f"{path}: not a valid TextGrid in Praat's long or short text form")
    tokens = _Tokens(path, text)
    tokens.take("string"), tokens.take("string"), tokens.number(), tokens.number()
    tiers = [_read_tier(tokens) for _ in tokens.count()] if tokens.take("flag") == "exists" else []
    if not tiers:
        raise AvfError(f"{path}: the TextGrid is empty")
    if not tokens.are_used_up():
        raise AvfError(f"{path}:{tokens.line}: not a valid TextGrid: a size is too small")
    return tiers


def interval_tier(name: str, entries: Iterable[tuple[float, float, str]]) -> Tier:
    intervals = [Interval(float(start), float(end), text, 0) for start, end, text in entries]
    return Tier(name, has_points=False, intervals=intervals)


def tiers_text(tiers: Sequence[Tier], duration: float) -> str:
    """A TextGrid in the long form. Gaps become empty intervals."""
    from praatio.utilities import textgrid_io  # only commands that write a TextGrid need it

    every = [interval for tier in tiers for interval in tier.intervals]
    start, end = min([0, *(i.start for i in every)]), max([duration, *(i.end for i in every)])
    listed = []
    for tier in tiers:
        entries: list[tuple[object, ...]] = [interval[:3] for interval in tier.intervals]
        if tier.has_points:
            entries = [(point.start, point.text) for point in tier.intervals]
        kind = "TextTier" if tier.has_points else "IntervalTier"
        listed.append(
            {"class": kind, "name": tier.name, "xmin": start, "xmax": end, "entries": entries}
        )
    return textgrid_io.getTextgridAsStr(
        {"xmin": start, "xmax": end, "tiers": listed}, "long_textgrid", True
    )


def textgrid_text(tiers: Mapping[str, Sequence[tuple[float, float, str]]], duration: float) -> str:
    """`tiers_text` for interval tiers, by name."""
    return tiers_text([interval_tier(name, entries) for name, entries in tiers.items()], duration)
