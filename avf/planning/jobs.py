"""Jobs named by their content.

A job's key is a digest of its step's code, its arguments, its files' contents and the keys of the
jobs that it reads. The key is part of the output's path. So a result is current exactly when its
file exists, whatever the dates say, and Snakemake runs precisely the jobs that changed.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from avf.files import write_text
from avf.planning.code import code_digest

SPECS = "specs"


@dataclass(frozen=True)
class Source:
    """A file or folder of the user's. Only its content counts towards a key."""

    path: str
    digest: str


@dataclass(frozen=True)
class Job:
    key: str
    output: str  # relative to the work folder


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _slug(value: object) -> str:
    """Users' text never reaches a path or a command line as it is."""
    text = f"{value:g}" if isinstance(value, float) else str(value)
    plain = re.sub(r"[^a-z0-9_.-]", "_", text.lower())[:40]
    return text if plain == text else f"{plain}_{_digest(text)[:6]}"


class Plan:
    def __init__(self) -> None:
        self.jobs: dict[Job, str] = {}  # with each job's spec, as JSON

    def add(
        self,
        step: str,
        slot: Mapping[str, object],
        size: float = 0,
        suffix: str = ".npz",
        /,
        **arguments: Any,
    ) -> Job:
        """A job that calls `avf.steps.<step>.run`, with each `Job` and `Source` as its path.

        `slot` gives the rule's wildcards, and `size` the hours of material for its resources.
        """
        inputs: set[str] = set()

        def as_path(value: Job | Source) -> str:
            if isinstance(value, Source):
                return value.path
            inputs.add(value.output)
            return value.output

        parts = [*step.split("."), *(f"{name}={_slug(value)}" for name, value in slot.items())]
        content = json.dumps(arguments, default=lambda v: v.key if isinstance(v, Job) else v.digest)
        key = _digest(f"{parts} {code_digest(f'avf.steps.{step}')} {content}")
        job = Job(key, "/".join([*parts, key + suffix]))
        if job not in self.jobs:
            plain = json.loads(json.dumps(arguments, default=as_path))
            spec = {"step": step, "size": size, "inputs": sorted(inputs), "arguments": plain}
            self.jobs[job] = json.dumps(spec)
        return job

    def write_specs(self, work: Path) -> None:
        """Rules and cluster jobs read these, so that an edit during a run cannot mislead them."""
        for job, spec in self.jobs.items():
            path = work / SPECS / f"{job.key}.json"
            if not path.exists() or path.read_text(encoding="utf-8") != spec:
                write_text(path, spec)
