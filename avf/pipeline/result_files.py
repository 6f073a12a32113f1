"""Writing results. Only what avf wrote, as it wrote it, is ever replaced or removed.

The ledger has each result's name in the output folder, with the digests of its last versions.
"""

import fcntl
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from avf.errors import AvfError
from avf.files import file_digest, whole_file, write_text
from avf.pipeline import WORK

LEDGER = ".avf-files.json"
ANY_FILE = "*"  # stands for the entries of a damaged ledger
ALWAYS_WRITTEN = ("report.html", "excluded.csv", "provenance.json")
REPORT_FOLDERS = ("figures/", "tables/")
Ledger = dict[str, list[str]]


def read_ledger(folder: Path = Path()) -> Ledger:
    try:
        entries = json.loads((folder / LEDGER).read_bytes()).items()
        return {name: list(digests) for name, digests in entries}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError):
        return {ANY_FILE: []}


def require_ours(folder: Path, names: Iterable[str] = ALWAYS_WRITTEN) -> None:
    ledger = read_ledger(folder)
    foreign = [folder / name for name in names if name not in ledger and (folder / name).exists()]
    if foreign and ANY_FILE not in ledger:
        advice = "avf did not make this file and will not overwrite it; move it or use --output"
        raise AvfError(*(f"{path}: {advice}" for path in foreign))


def _digest(name: str) -> str | None:
    return file_digest(Path(name)) if Path(name).is_file() else None


def is_intact(name: str, ledger: Ledger) -> bool:
    return [_digest(name)] == ledger.get(name, [])[-1:]


def keep_if_edited(name: str, known: Iterable[str]) -> None:
    """Rename the file unless it has one of the `known` digests."""
    if _digest(name) not in (None, *known):
        path = Path(name)
        names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
        kept = path.rename(next(free for free in names if not free.exists()))
        print(f"{path.absolute()} was edited, so it is kept as {kept.name}", file=sys.stderr)


@contextmanager
def _open_ledger() -> Iterator[Ledger]:
    """For one job at a time."""
    with open(f"{WORK}/ledger.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        ledger = read_ledger()
        yield ledger
        write_text(Path(LEDGER), json.dumps(ledger, indent=1))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which becomes the result `path` if the block succeeds."""
    with whole_file(path) as unfinished:
        yield unfinished
        name, digest = str(path), file_digest(unfinished)
        with _open_ledger() as ledger:
            require_ours(Path.cwd(), [name])
            keep_if_edited(name, [*ledger.get(name, []), digest])
            # Both versions count as ours: a kill or a failure may leave the old one in place.
            ledger[name] = [*filter(None, [_digest(name)]), digest]


def write_result(path: Path, content: str | bytes) -> None:
    with replacing(path) as unfinished:
        unfinished.write_bytes(content.encode() if isinstance(content, str) else content)


def remove_results(is_obsolete: Callable[[str], bool]) -> None:
    """Those whose names are obsolete, and the folders that this empties."""
    with _open_ledger() as ledger:
        for name in list(filter(is_obsolete, ledger)):
            known = ledger.pop(name)
            if name != ANY_FILE:
                keep_if_edited(name, known)
                Path(name).unlink(missing_ok=True)
                with suppress(OSError):
                    Path(name).parent.rmdir()
