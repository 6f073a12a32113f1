"""What `avf run` makes of Snakemake's log: a line of progress or, in a dry run, a table."""

import logging
import re
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from avf.progress import progress_of
from avf.terminal import Progress, describe_error

SETTLING = 5  # seconds before the first estimate, and the least that is worth one
LAST_STEPS = 8  # so many short jobs, such as the tables', only start at the end


@dataclass
class RunningJob:
    rule: str
    elapsed: float  # seconds
    told: str = ""  # by the job, such as "3 of 600 clips"

    def length(self) -> float:
        """In seconds, as far as its own progress shows."""
        counts = re.match(r"(\d+) of (\d+)", self.told.replace(",", ""))
        return self.elapsed * (int(counts[2]) / max(int(counts[1]), 1) if counts else 1)


def time_left(
    waiting: Mapping[str, int],
    running: Sequence[RunningJob],
    finished: Mapping[str, list[float]],
    slots: int,
) -> str:
    """From the count of `waiting` jobs, and the seconds that the `finished` ones took, by rule.

    Until a job of each kind has run, it is only a lower bound.
    """
    usual = {job.rule: job.length() for job in running}
    usual |= {rule: mean(seconds) for rule, seconds in finished.items()}
    rests = [max(usual[job.rule], job.length()) - job.elapsed for job in running]
    work = sum(rests) + sum(count * usual.get(rule, 0) for rule, count in waiting.items())
    seconds = max([work / slots, *rests])
    if seconds < SETTLING:
        return ""
    new = sum(count for rule, count in waiting.items() if rule not in finished)
    is_bound = new > LAST_STEPS or any(job.rule not in finished for job in running)
    amount = f"{seconds // 60:.0f} min" if seconds >= 120 else f"{seconds // 5 * 5:.0f} s"
    return f"{'at least' if is_bound else 'about'} {amount} left"


class RunProgress:
    """Follows the jobs. A thread of its own keeps the line moving while none ends."""

    def __init__(self, output: Path) -> None:
        self._output, self._line, self._lock = output, Progress("jobs"), threading.Lock()
        self._waiting: Counter[str] = Counter()
        self._running: dict[int, tuple[str, float, list[str]]] = {}  # rule, start and logs
        self._finished: dict[str, list[float]] = defaultdict(list)
        self._done = self._total = 0
        self._slots, self._began = 1, time.monotonic()

    def hear(self, event: str, fields: Mapping[str, Any]) -> None:
        with self._lock:
            if event == "run_info":
                self._waiting = Counter(fields["stats"])
                self._total = self._waiting.pop("total")
            elif event == "job_info":
                rule = fields["rule_name"]
                self._waiting -= Counter([rule])
                self._running[fields["jobid"]] = rule, time.monotonic(), fields["log"]
                self._slots = max(self._slots, len(self._running))
            elif event == "job_finished" and fields["job_id"] in self._running:
                rule, start, _ = self._running.pop(fields["job_id"])
                self._finished[rule].append(time.monotonic() - start)
            elif event == "job_error":
                self._running.pop(fields["jobid"], None)
            elif event == "progress":
                self._done, self._total = fields["done"], fields["total"]
                if self._done == self._total:
                    self._line(self._done, self._total)

    def _show(self) -> None:
        now, jobs, parts = time.monotonic(), [], []
        for rule, start, logs in self._running.values():
            told = progress_of(self._output / logs[0]) if logs else ""
            jobs.append(RunningJob(rule, now - start, told))
        if now > self._began + SETTLING:
            parts.append(time_left(self._waiting, jobs, self._finished, self._slots))
        longest = max(jobs, key=lambda job: (bool(job.told), job.elapsed))
        parts += [longest.rule.replace("_", " "), longest.told]
        self._line(self._done, self._total, ", ".join(filter(None, parts)))

    @contextmanager
    def ticking(self) -> Iterator[None]:
        ended = threading.Event()

        def tick() -> None:
            while not ended.wait(0.5):
                with self._lock:
                    if self._running and self._done < self._total:
                        self._show()

        threading.Thread(target=tick, daemon=True).start()
        try:
            yield
        finally:
            ended.set()


class Plan:
    """The jobs of a dry run."""

    def __init__(self) -> None:
        self.counts: Mapping[str, int] = {}  # by rule, and the "total"
        self._values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))

    def hear(self, event: str, fields: Mapping[str, Any]) -> None:
        if event == "run_info":
            self.counts = fields["stats"]
        elif event == "job_info":
            for name, value in fields["wildcards"].items():
                self._values[fields["rule_name"]][name].add(value)

    def table(self) -> str:
        """Each rule's count of jobs, and of the values that they run over."""
        rows = [("Rule", "Jobs", "Over")]
        for rule, count in self.counts.items():
            values = self._values[rule]
            over = [f"{name} ({len(each)})" for name, each in values.items() if len(each) > 1]
            rows.append((rule, f"{count:,}", ", ".join(over)))
        width = max(len(rule) for rule, _, _ in rows)
        return "\n".join(f"{rule:{width}}{count:>8}  {over}".rstrip() for rule, count, over in rows)


class SnakemakeDigest(logging.Filter):
    """Hands Snakemake's page of text per job to a listener. Warnings and errors pass."""

    def __init__(self, listener: RunProgress | Plan, *, local: bool) -> None:
        super().__init__()
        self._listener, self._local = listener, local
        self.found_nothing_to_do = False

    def filter(self, record: logging.LogRecord) -> bool:
        fields, text = vars(record), str(record.msg)
        event = str(getattr(fields.get("event"), "value", ""))
        self.found_nothing_to_do |= text.startswith("Nothing to be done")
        self._listener.hear(event, fields)
        if event == "job_error" and self._local:
            # A local job has printed its own cause, unless it was killed.
            print(f"The job {fields['rule_name']} failed or was stopped.", file=sys.stderr)
            return False
        if isinstance(error := sys.exception(), OSError) and "Traceback" in text:
            print(describe_error(error), file=sys.stderr)  # Snakemake could not write its own files
            return False
        if unknown := re.search(r"No rule to produce (.*) \(if you use", text):
            advice = "paths count from the output folder, and --summary lists them"
            print(f"Error: this config makes no {unknown[1]}; {advice}", file=sys.stderr)
            return False
        repeats_command = self._local and "avf.pipeline.job" in text
        is_about_figure = "were not present when the DAG was created" in text
        return record.levelno >= logging.WARNING and not (repeats_command or is_about_figure)
