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

    def run(self, output: Path, **changes: Any) -> None:
        run = import_module(self.step).run
        run(**typed_arguments(run, self.arguments | changes | {"output": output}))


def finished_jobs(results: Path) -> dict[str, Job]:
    """Those with one output, by its path."""
    jobs = {}
    for record in results.glob(".snakemake/metadata/*"):
        words = shlex.split(json.loads(record.read_text())["shellcmd"])
        job = json.loads(words[words.index("<<<") + 1])
        if isinstance(output := job["arguments"]["output"], str):
            jobs[output] = Job(job["step"], job["arguments"])
    return jobs
