"""Word times from TextGrid, GRID `.align`, HTK `.lab` and CTM files, in seconds."""

import math
import re
import shlex
from bisect import bisect_right
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from praatio import textgrid
from praatio.utilities import textgrid_io
from praatio.utilities.errors import PraatioException

from avf.corpus.words import Word, is_pause
from avf.errors import AvfError
from avf.files import read_text

TICKS_PER_SECOND = {".align": 25_000, ".lab": 10_000_000, ".ctm": 1}
CHANNELS = {"A": "1", "B": "2"}
SHORTEST_TYPICAL_WORD = 0.04
DECLARED_SIZE = re.compile(r'"IntervalTier"\s+.*"\s+.*\d\s+.*\d\s+\D*(\d+)')
Interval = tuple[float, float, str]


def _marks(path: Path, name: str, intervals: Sequence[Interval], words: list[Word]) -> list[int]:
    """Each word's level. A mark belongs to the word under it, wherever its edges were put."""
    allowed = "01" if name == "prominence" else "0123"
    levels = [0] * len(words)
    starts = [word.start for word in words]
    for start, end, text in intervals:
        if is_pause(text):
            continue
        if text not in set(allowed):
            raise AvfError(
                f"{path}: tier '{name}' has '{text}' at {start:g} s; use 0 to {allowed[-1]}"
            )
        near = range(max(bisect_right(starts, start) - 1, 0), bisect_right(starts, end))
        covered = [
            i
            for i in near
            if start <= (words[i].start + words[i].end) / 2 < end
            or words[i].start <= (start + end) / 2 < words[i].end
        ]
        if not covered and text != "0":
            raise AvfError(f"{path}: tier '{name}' marks {start:g} s, where there is no word")
        for i in covered:
            levels[i] = max(levels[i], int(text))
    return levels


def _tiers(path: Path) -> list[textgrid.IntervalTier]:
    """Praat saves UTF-16 when it must. A point becomes an interval of next to no length."""
    data = path.read_bytes()
    try:
        text = data.decode(
            "utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
        )
        # praatio drops the last line of a short TextGrid unless it ends in a newline.
        found = textgrid_io.parseTextgridStr(text + "\n", True)["tiers"]
        sizes = [len(tier["entries"]) for tier in found if tier["class"] == "IntervalTier"]
        if sizes != [int(size) for size in DECLARED_SIZE.findall(text)]:
            raise ValueError("it is cut short, or a tier's size is wrong")
        for tier in found:
            tier["entries"] = [
                entry if len(entry) == 3 else (entry[0], float(entry[0]) + 1e-6, entry[1])
                for entry in tier["entries"]
                if entry[-1].strip()
            ]
        return [textgrid.IntervalTier(t["name"], t["entries"], t["xmin"], t["xmax"]) for t in found]
    except UnicodeError:
        raise AvfError(f"{path}: the encoding is not UTF-8 or UTF-16; save it as UTF-8") from None
    except (PraatioException, ValueError, IndexError, KeyError, AttributeError) as error:
        raise AvfError(f"{path}: not a valid TextGrid: {' '.join(str(error).split())}") from None


def _read_textgrid(path: Path) -> dict[str, list[Word]]:
    tiers = _tiers(path)
    by_owner: dict[str, list[Word]] = {}
    marks: dict[str, dict[str, list[Interval]]] = {}
    names = [tier.name.strip().lower() for tier in tiers]
    for tier in tiers:
        owner, _, name = tier.name.strip().rpartition(" - ")
        if (
            name.lower().startswith(("word", "prominence"))
            and names.count(tier.name.strip().lower()) > 1
        ):
            raise AvfError(f"{path}: two tiers are named '{tier.name}'")
        intervals = list(tier.entries)
        if name.lower() in ("words", "word"):
            by_owner[owner] = [Word(t, a, b, {}) for a, b, t in intervals if not is_pause(t)]
        elif re.fullmatch(r"prominence([-_ ].+)?", name.lower()):
            marks.setdefault(owner, {})[name.lower()] = intervals
    if not by_owner:
        raise AvfError(f"{path}: no interval tier 'words' among {', '.join(names)}")
    for owner, words in by_owner.items():
        for name, intervals in (marks.get("", {}) | marks.get(owner, {})).items():
            for word, level in zip(words, _marks(path, name, intervals, words), strict=True):
                word.levels[name] = level
    return by_owner


def _read_lines(path: Path, kind: str) -> dict[str, list[Word]]:
    by_channel: dict[str, dict[str, list[Word]]] = {}
    layout = "recording channel start duration word" if kind == ".ctm" else "start end word"
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = line.split()
        if not cells or line.lstrip().startswith((";;", "#")) or cells == ["."]:
            continue
        try:
            owner, channel, *cells = cells if kind == ".ctm" else ["", "", *cells]
            start, end = (float(cell) / TICKS_PER_SECOND[kind] for cell in cells[:2])
            end += start if kind == ".ctm" else 0
            text = shlex.split(" ".join(cells[2:]))[0] if cells[2][0] == '"' else cells[2]
            if not 0 <= start <= end < math.inf:
                raise ValueError
        except (ValueError, IndexError):
            raise AvfError(
                f"{path}:{number}: expected '{layout}' with times in order, not '{line[:60]}'"
            ) from None
        words = by_channel.setdefault(owner, {}).setdefault(CHANNELS.get(channel, channel), [])
        if is_pause(text):
            continue
        if words and start < words[-1].end - 0.011:  # CTM times are often rounded to 10 ms
            raise AvfError(f"{path}:{number}: '{text}' overlaps the word before it")
        start = max(start, words[-1].end) if words else start
        words.append(Word(text, round(start, 7), round(max(start, end), 7), {}))
    return {
        f"{owner} channel {channel}" if len(own) > 1 else owner: words
        for owner, own in by_channel.items()
        for channel, words in own.items()
    }


def read_alignment(path: Path) -> dict[str, list[Word]]:
    """The words of each recording (CTM) or speaker (TextGrid) that the file names."""
    kind = path.suffix.lower()
    if kind != ".textgrid" and kind not in TICKS_PER_SECOND:
        raise AvfError(f"{path}: an alignment is a .TextGrid, .align, .lab or .ctm file")
    if not path.is_file():
        raise AvfError(f"no such file: {path}")
    by_owner = _read_textgrid(path) if kind == ".textgrid" else _read_lines(path, kind)
    lengths = [word.end - word.start for words in by_owner.values() for word in words]
    if not lengths:
        raise AvfError(f"{path}: there are no words in it")
    if median(lengths) < SHORTEST_TYPICAL_WORD:
        raise AvfError(
            f"{path}: a typical word lasts {median(lengths):.2g} s, so the times are in the wrong "
            f"unit; {kind} files count in 1/{TICKS_PER_SECOND.get(kind, 1):,} s"
        )
    return by_owner


def textgrid_text(tiers: Mapping[str, Sequence[Interval]], duration: float) -> str:
    end = max([duration, *(interval[1] for tier in tiers.values() for interval in tier)])
    common = {"class": "IntervalTier", "xmin": 0, "xmax": end}
    listed = [common | {"name": name, "entries": list(own)} for name, own in tiers.items()]
    return textgrid_io.getTextgridAsStr(
        {"xmin": 0, "xmax": end, "tiers": listed}, "long_textgrid", True
    )
