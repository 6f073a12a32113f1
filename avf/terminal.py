"""What users read in the terminal."""

import logging
import re
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence

from avf.errors import AvfError

MAX_LINES = 200


def _listing(lines: Sequence[str], most: int = MAX_LINES) -> str:
    rest = [f"… and {len(lines) - most} more"] if len(lines) > most else []
    return "\n".join([*lines[:most], *rest])


def describe_error(error: AvfError | OSError) -> str:
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"Error: {place}{error.strerror or error}"
    if len(error.problems) == 1:
        return f"Error: {error}"
    # Hundreds of rows with one mistake must not hide the other problems.
    seen: Counter[str] = Counter()
    first: list[str] = []
    later: list[str] = []
    for problem in error.problems:
        kind = problem.partition(": ")[2][:12]
        seen[kind] += 1
        (first if seen[kind] <= 20 else later).append(problem)
    shown = error.problems if len(error.problems) <= MAX_LINES else first + later
    return f"Error: {len(shown)} problems:\n{_listing(shown)}"


def note_corpus(notes: Sequence[str], left_out: Mapping[str, str]) -> None:
    reasons = Counter(left_out.values())
    single = {reason: name for name, reason in left_out.items()}
    lines = [
        f"Left out {single[why] if n == 1 else f'{n} rows'}: {why}" for why, n in reasons.items()
    ]
    for part in ([f"Note: {note}" for note in notes], lines):
        if part:
            print(_listing(part, 30), file=sys.stderr)


class Progress:
    """A bar in a terminal, and a line now and then in a log."""

    def __init__(self, noun: str) -> None:
        self._noun, self._started, self._shown = noun, time.monotonic(), time.monotonic()

    def __call__(self, done: int, total: int, activity: str = "") -> None:
        now = time.monotonic()
        minutes, seconds = divmod(round(now - self._started), 60)
        line = f"{done} of {total} {self._noun}, {minutes}:{seconds:02} {activity}"
        if sys.stderr.isatty():
            bar = "█" * (20 * done // total)
            print(f"\x1b[K{bar:░<20} {line}", end="\n" if done == total else "\r", file=sys.stderr)
        elif done == total or now > self._shown + 10:
            self._shown = now
            print(line, file=sys.stderr)


class SnakemakeDigest(logging.Filter):
    """Turns Snakemake's page of text per job into a progress line. Warnings and errors pass."""

    def __init__(self, *, local: bool) -> None:
        super().__init__()
        self._local, self._progress, self._rule = local, Progress("jobs"), ""
        self.found_nothing_to_do = False

    def filter(self, record: logging.LogRecord) -> bool:
        fields, text = vars(record), str(record.msg)
        event = str(getattr(fields.get("event"), "value", ""))
        self.found_nothing_to_do |= text.startswith("Nothing to be done")
        if event == "job_info":
            self._rule = fields["rule_name"].replace("_", " ")
        elif event == "progress":
            done, total = fields["done"], fields["total"]
            self._progress(done, total, self._rule if done < total else "")
        elif event == "job_error" and self._local:
            # A local job has printed its own cause, unless it was killed.
            print(f"The job {fields['rule_name']} failed or was stopped.", file=sys.stderr)
            return False
        elif isinstance(error := sys.exception(), OSError) and "Traceback" in text:
            print(describe_error(error), file=sys.stderr)  # Snakemake could not write its own files
            return False
        elif unknown := re.search(r"No rule to produce (.*) \(if you use", text):
            advice = "paths count from the output folder, and --dry-run lists them"
            print(f"Error: this config makes no {unknown[1]}; {advice}", file=sys.stderr)
            return False
        repeats_command = self._local and "avf.pipeline.job" in text
        is_about_figure = "were not present when the DAG was created" in text
        return record.levelno >= logging.WARNING and not (repeats_command or is_about_figure)
