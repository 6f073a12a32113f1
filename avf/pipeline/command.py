"""The shell command of a job: its rule's inputs, outputs and settings, handed to its step."""

import json
import os
import shlex
import socket
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import platformdirs

from avf.pipeline import WORK

ENVIRONMENT = {
    # These two keep glibc from handing each large temporary array back to the kernel.
    "MALLOC_TRIM_THRESHOLD_": "268435456",
    "MALLOC_MMAP_THRESHOLD_": "33554432",
    "OPENCV_FOR_THREADS_NUM": "1",
}
CODE_LINKS = f"{WORK}/code"
ORDER_ONLY = "after_"  # an input whose name starts so is waited for, but not handed on


def _numba_cache(output: Path) -> Path:
    """One per machine: the cache races on shared disks, and fails in read-only installs."""
    cache = platformdirs.user_cache_path("avf")
    existing = next(path for path in (cache, *cache.parents) if path.exists())
    folder = cache if os.access(existing, os.W_OK) else output / WORK / "cache"
    return folder.absolute() / f"numba-{socket.gethostname()}"


def link_package(output: Path) -> None:
    """A conda environment brings the libraries; avf itself is the copy that began the run."""
    link = output / CODE_LINKS / "avf"
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(Path(__file__).parents[1])


def python_command(output: Path, *, in_conda: bool) -> str:
    variables = dict(ENVIRONMENT)
    variables["NUMBA_CACHE_DIR"] = os.environ.get("NUMBA_CACHE_DIR") or str(_numba_cache(output))
    if in_conda:
        variables["PYTHONPATH"] = CODE_LINKS
    assignments = [f"{name}={value}" for name, value in variables.items()]
    python = "python" if in_conda else sys.executable
    # -P: a user's script in the output folder must not take a library's place.
    return shlex.join(["exec", "env", *assignments, python, "-P", "-m", "avf.pipeline.job"])


def job_json(step: str, inputs: Any, outputs: Any, settings: Mapping[str, object]) -> str:
    """The step gets its named outputs as a dict or, if they have no names, the first alone."""
    named = {name: path for name, path in outputs.items() if path}
    files = {name: paths for name, paths in inputs.items() if not name.startswith(ORDER_ONLY)}
    arguments = {"output": named or outputs[0], **files, **settings}
    job = {"step": step, "started_by": os.getpid(), "arguments": arguments}
    return json.dumps(job, default=vars)
