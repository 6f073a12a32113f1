"""Sharing out the work on many rows among the cores, outside a run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from avf.corpus.rows import CheckedRow

BATCH_WORK = 100  # seconds of sound
FEW_BATCHES = 4  # these are done before other cores' workers have started
# What a second of a picture, or of a transcript, costs in seconds of sound.
PICTURE_WORK, TRANSCRIPT_WORK = 15, 5
Batch = list[list[CheckedRow]]  # recordings, each with its rows, so that it is decoded once
Result = TypeVar("Result")


def batches_of(rows: Iterable[CheckedRow]) -> list[Batch]:
    by_file = defaultdict(list)
    for row in rows:
        by_file[row.row.sound_file].append(row)
    batches: list[Batch] = []
    work: float = BATCH_WORK
    for its_rows in by_file.values():
        if work >= BATCH_WORK:
            batches.append([])
            work = 0
        batches[-1].append(its_rows)
        for row in its_rows:
            cost = 1 + PICTURE_WORK * bool(row.picture) + TRANSCRIPT_WORK * bool(row.transcript)
            work += cost * row.duration
    return batches


def on_all_cores(tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    """Their results, in order. Each task is for one batch."""
    if len(tasks) <= FEW_BATCHES:
        return (task() for task in tasks)
    from joblib import Parallel, delayed  # slow to import, and a few clips need none

    return Parallel(n_jobs=-1, return_as="generator")(delayed(task)() for task in tasks)
