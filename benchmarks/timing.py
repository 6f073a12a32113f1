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

THREADS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in THREADS} | {"OPENCV_FOR_THREADS_NUM": "1"}
# As avf's jobs have it, and given to every contestant alike.
ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": "268435456", "MALLOC_MMAP_THRESHOLD_": "33554432"}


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
        command, env=os.environ | ONE_THREAD | ALLOCATOR, stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    from importlib import import_module

    print(
        json.dumps(getattr(import_module(f"benchmarks.{sys.argv[1]}"), sys.argv[2])(*sys.argv[3:]))
    )
