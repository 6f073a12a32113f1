"""Clocks, and running a measurement in a process of its own on one thread."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from avf.pipeline.command import ENVIRONMENT  # that of avf's jobs, for every contestant alike

THREADS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in THREADS}


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The CPU time of the fastest of some repeats."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


class Estimate:
    """CPU seconds by stage, scaled up from timed samples."""

    def __init__(self) -> None:
        self.stages: Counter[str] = Counter()

    @contextmanager
    def sample(self, stage: str, scale: float) -> Iterator[None]:
        started = time.process_time()
        yield
        self.stages[stage] += (time.process_time() - started) * scale


def measure(module: str, function: str, *arguments: object) -> Any:
    command = [
        sys.executable,
        "-W",
        "ignore",
        "-m",
        __name__,
        module,
        function,
        *map(str, arguments),
    ]
    done = subprocess.run(
        command, env=os.environ | ONE_THREAD | ENVIRONMENT, stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    from importlib import import_module

    print(
        json.dumps(getattr(import_module(f"benchmarks.{sys.argv[1]}"), sys.argv[2])(*sys.argv[3:]))
    )
