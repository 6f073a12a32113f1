"""Text in and files out. A file appears whole or not at all."""

import csv
import hashlib
import io
import os
import re
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from avf.errors import AvfError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
UNFINISHED = ".partial-"  # begins the name of a file that is being written


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AvfError(f"{path}:{line}: the encoding is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise AvfError(f"{path}: {error.strerror}") from None
    return text


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{UNFINISHED}{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield partial
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_new(path: Path, text: str) -> None:
    """For files that users go on to edit: another content is never replaced."""
    if path.exists() and path.read_bytes() != text.encode():
        raise AvfError(f"{path} exists already; move it or choose another name")
    write_text(path, text)


def names_in_paths(names: Sequence[str], reserved: Iterable[str] = ()) -> list[str]:
    """Users' text reaches a path or a command line only if it is plain, and unique in any case."""
    uses = Counter(name.casefold() for name in (*names, *reserved))
    found = []
    for name in names:
        plain = re.sub(r"[^A-Za-z0-9_.-]", "_", name)[:40]
        if plain != name or uses[name.casefold()] > 1:
            plain += "_" + hashlib.sha256(name.encode()).hexdigest()[:6]
        found.append(plain)
    return found


def spreadsheet_safe(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(spreadsheet_safe, header))
    writer.writerows(map(spreadsheet_safe, row) for row in rows)
    return text.getvalue()
