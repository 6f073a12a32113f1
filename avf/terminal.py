"""What users read in the terminal."""

import shutil
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence

from avf.errors import AvfError
from avf.problems import by_reason, folded, some_of

MAX_LINES = 200


def _listing(lines: Sequence[str], most: int = MAX_LINES) -> str:
    rest = [f"… and {len(lines) - most} more"] if len(lines) > most else []
    return "\n".join([*lines[:most], *rest])


def describe_error(error: AvfError | OSError) -> str:
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"Error: {place}{error.strerror or error}"
    if len(problems := folded(error.problems)) == 1:
        return f"Error: {problems[0]}"
    # Hundreds of rows with one mistake must not hide the other problems.
    seen: Counter[str] = Counter()
    first: list[str] = []
    later: list[str] = []
    for problem in problems:
        kind = problem.partition(": ")[2][:12]
        seen[kind] += 1
        (first if seen[kind] <= 20 else later).append(problem)
    shown = problems if len(problems) <= MAX_LINES else first + later
    return f"Error: {len(shown)} problems:\n{_listing(shown)}"


def note_corpus(notes: Sequence[str], left_out: Mapping[str, str]) -> None:
    lines = []
    for reason, names in by_reason(left_out).items():
        rows = names[0] if len(names) == 1 else f"{len(names):,} rows ({some_of(names)})"
        lines.append(f"Left out {rows}: {reason}")
    for part in ([f"Note: {note}" for note in folded(notes)], lines):
        if part:
            print(_listing(part, 30), file=sys.stderr)


class Progress:
    """A bar in a terminal, and a line now and then in a log."""

    def __init__(self, noun: str) -> None:
        self._noun, self._started, self._shown = noun, time.monotonic(), time.monotonic()

    def __call__(self, done: int, total: int, activity: str = "") -> None:
        now = time.monotonic()
        minutes, seconds = divmod(round(now - self._started), 60)
        line = f"{done} of {total} {self._noun}, {minutes}:{seconds:02}"
        if activity:
            line += f", {activity}"
        if sys.stderr.isatty():
            bar = "█" * (10 * done // total)
            line = f"{bar:░<10} {line}"[: shutil.get_terminal_size().columns - 1]
            print(f"\x1b[K{line}", end="\n" if done == total else "\r", file=sys.stderr)
        elif done == total or now > self._shown + 10:
            self._shown = now
            print(line, file=sys.stderr)
