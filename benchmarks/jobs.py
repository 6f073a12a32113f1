"""A finished run's jobs, from Snakemake's records, to run again by hand."""

import json
import shlex
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from avf.pipeline.job import typed_arguments


@dataclass
class Job:
    """Its paths count from the run's output folder."""

    step: str
    arguments: dict[str, Any]

    def typed(self, **changes: Any) -> dict[str, Any]:
        return typed_arguments(import_module(self.step).run, self.arguments | changes)

    def run(self, output: Path, **changes: Any) -> None:
        import_module(self.step).run(**self.typed(output=output, **changes))


def finished_jobs(results: Path) -> dict[str, Job]:
    """Those with one output, by its path."""
    jobs = {}
    for record in results.glob(".snakemake/metadata/*"):
        words = shlex.split(json.loads(record.read_text())["shellcmd"])
        job = json.loads(words[words.index("<<<") + 1])
        if isinstance(output := job["arguments"]["output"], str):
            jobs[output] = Job(job["step"], job["arguments"])
    return jobs
