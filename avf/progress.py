"""How far a long job has got. It writes that into a file, where the run's terminal finds it."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
_files: list[Path] = []  # none outside a job


def _beside(log: Path) -> Path:
    return log.with_suffix(".progress")


@contextmanager
def reporting(log: Path) -> Iterator[None]:
    """For the job with this `log`."""
    _files.append(_beside(log))
    try:
        yield
    finally:
        _files.pop().unlink(missing_ok=True)


def counting(items: Iterable[Item], total: int, noun: str) -> Iterator[Item]:
    """Yields the `items`, and tells about once a second how many are done."""
    told = time.monotonic()
    for done, item in enumerate(items):
        if _files and time.monotonic() > told + 1:
            told = time.monotonic()
            with suppress(OSError):  # a full disk is named where a result is written
                _files[-1].write_text(f"{done:,} of {total:,} {noun}")
        yield item


def progress_of(log: Path) -> str:
    """What the job with this `log` last told, if anything."""
    try:
        return _beside(log).read_text()
    except OSError:
        return ""
