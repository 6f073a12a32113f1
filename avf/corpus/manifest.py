"""The manifest: one row per utterance. Every cell is text until its column says otherwise."""

import csv
import io
import math
import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from avf.corpus.words import composed
from avf.errors import AvfError
from avf.files import FORMULA_STARTS, read_text

MAX_ROWS = 200_000
MAX_BYTES = 200_000_000
COLUMNS = (
    *("id", "speaker", "video", "audio", "audio_offset", "channel", "start", "end", "label"),
    *("alignment", "transcript", "fold", "group", "landmarks", "landmark_time", "audio_track"),
)
CHANNEL_NAMES = {"left": "1", "right": "2"}
# Between tabs, a cell is quoted only if it ends with its closing quote.
TAB_CELL = re.compile(r'(?<![^\t\n]) *(?:"(?:[^"\t]|"")*" *(?![^\t\n])|(?P<plain>"[^\t\n]*))')


@dataclass
class Row:
    """Paths are absolute. Times are seconds on the recording's clock; channels and tracks count
    from 1.
    """

    id: str
    speaker: str = "unknown"
    where: str = ""
    video: str | None = None
    audio: str | None = None
    audio_offset: float | None = None
    audio_track: int | None = None
    channel: int | None = None
    start: float | None = None
    end: float | None = None
    label: str | None = None
    alignment: str | None = None
    transcript: str | None = None
    fold: str | None = None
    group: str | None = None
    landmarks: list[float] | None = None
    landmark_time: float | None = None
    features: dict[str, str] = field(default_factory=dict)

    @property
    def sound_file(self) -> str:
        return self.audio or self.video or ""


@dataclass
class Manifest:
    rows: list[Row]
    problems: list[str]
    notes: list[str]


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _quoted(cell: re.Match[str]) -> str:
    return '"' + cell["plain"].replace('"', '""') + '"' if cell["plain"] else cell[0]


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    if delimiter == "\t":
        text = TAB_CELL.sub(_quoted, text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if any(stripped := [cell.strip() for cell in cells]):
            yield line, stripped
        line = reader.line_num + 1


def _find_header(path: Path, text: str) -> tuple[int, list[str], str]:
    """The first line that names a media column, under the delimiter that gives most columns."""
    found = []
    for delimiter in ",;\t":
        for line, cells in _records("\n".join(text.split("\n", 20)[:20]), delimiter):
            names = [_column_name(cell) for cell in cells]
            if {"audio", "video"} & set(names):
                found.append((len(set(names) & set(COLUMNS)), -line, names, delimiter))
    if not found:
        raise AvfError(f"{path}:1: no header with a 'video' or 'audio' column")
    _, line, names, delimiter = max(found)
    for name in names:
        if name and names.count(name) > 1:
            raise AvfError(f"{path}:{-line}: the column '{name}' is there twice")
    return -line, names, delimiter


def _number(column: str, text: str, delimiter: str) -> float:
    if delimiter == "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"{column} '{text}' is ambiguous; write it with a decimal point")
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{column} '{text}' is not a plain number, such as 12.5")
    return value


def _row(cells: dict[str, str], folder: Path, delimiter: str, features: Sequence[str]) -> Row:
    def file(column: str) -> str | None:
        typed = cells.get(column, "").replace("\\", "/")
        return os.path.join(folder, os.path.expanduser(typed)) if typed else None

    def number(column: str) -> float | None:
        return _number(column, cells[column], delimiter) if cells.get(column) else None

    def name(column: str) -> str | None:
        return composed(cells.get(column, "")) or None

    def counted(column: str, names: Mapping[str, str]) -> int | None:
        if not (text := cells.get(column, "").lower()):
            return None
        index = _number(column, names.get(text, text), delimiter)
        if index < 1 or index % 1:
            raise ValueError(f"{column} '{text}': use {', '.join([*names, 'a number from 1'])}")
        return int(index)

    media = cells.get("video") or cells.get("audio")
    if not media:
        raise ValueError("neither video nor audio is given")
    if cells.get("speaker") == "":
        raise ValueError("the speaker is empty")
    row = Row(
        id=name("id") or "",
        speaker=name("speaker") or Row.speaker,
        video=file("video"),
        audio=file("audio"),
        audio_offset=number("audio_offset"),
        audio_track=counted("audio_track", {}),
        channel=counted("channel", CHANNEL_NAMES),
        start=number("start"),
        end=number("end"),
        label=name("label"),
        alignment=file("alignment"),
        transcript=cells.get("transcript") or None,
        fold=name("fold"),
        group=name("group"),
        landmark_time=number("landmark_time"),
        features={feature: path for feature in features if (path := file(_column_name(feature)))},
    )
    if not row.id:
        row.id = composed(media.replace("\\", "/").removesuffix(PurePosixPath(media).suffix))
        row.id += "" if row.start is None else f"@{row.start:.10g}"
    if cells.get("landmarks"):
        row.landmarks = [_number("landmarks", x, delimiter) for x in cells["landmarks"].split()]
    if (row.start or 0) < 0 or (row.end is not None and row.end <= (row.start or 0)):
        raise ValueError("start must be 0 or more, and end must be after start")
    if row.audio_offset and not (row.audio and row.video):
        raise ValueError("audio_offset needs both a video and a separate audio file")
    return row


def _unguarded(cell: str) -> str:
    """Undo the apostrophe that keeps a spreadsheet from running a cell."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _require_table(path: Path) -> None:
    """A recording or an archive named by mistake must not be read into memory."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        head = file.read(4096)
    is_binary = b"\0" in head and not head.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    if is_binary or path.stat().st_size > MAX_BYTES:
        raise AvfError(
            f"{path}: not a manifest, which is a CSV file of at most {MAX_BYTES // 10**6} MB "
            "that lists the recordings"
        )


def read_manifest(path: Path, features: Sequence[str] = ()) -> Manifest:
    """The good rows, sorted by id, and a problem for each bad one.

    `features` names the columns that hold paths of the user's own feature files.
    """
    _require_table(path)
    text = read_text(path)
    try:
        header_line, names, delimiter = _find_header(path, text)
        if text.count("\n") > MAX_ROWS + header_line:
            raise AvfError(f"{path}: more than the limit of {MAX_ROWS:,} rows")
        records = [record for record in _records(text, delimiter) if record[0] > header_line]
    except csv.Error as error:
        raise AvfError(f"{path}: not a CSV file, or a quote is never closed ({error})") from None
    result = Manifest([], [], [])
    for name in features:
        if _column_name(name) not in names:
            result.problems.append(f"{path}:{header_line}: no column '{name}' for its features")
    for name in sorted(set(names) - set(COLUMNS)):
        for meant in get_close_matches(name, set(COLUMNS) - set(names), n=1, cutoff=0.8):
            result.notes.append(f"{path}: the column '{name}' is ignored; did you mean '{meant}'?")
    lines: dict[str, int] = {}
    folder = path.absolute().parent
    for line, cells in records:
        try:
            if any(cells[len(names) :]):
                raise ValueError(f"more cells than columns; quote text that holds '{delimiter}'")
            padded = [*map(_unguarded, cells), *[""] * len(names)]
            named = dict(zip(names, padded, strict=False))
            swallowed = [part for cell in cells for part in cell.split("\n")[1:]]
            if any(part.count(delimiter) >= len(names) - 1 for part in swallowed):
                raise ValueError("a quote is not closed, so the next rows became part of this one")
            row = _row(named, folder, delimiter, features)
            if lines.setdefault(row.id, line) != line:
                raise ValueError(f"duplicate id '{row.id}', first on line {lines[row.id]}")
        except ValueError as error:
            result.problems.append(f"{path}:{line}: {error}")
            continue
        row.where = f"{path}:{line}"
        result.rows.append(row)
    if not records:
        result.problems.append(f"{path}:{header_line}: no rows below the header")
    result.rows.sort(key=lambda row: row.id)
    return result
