"""Clocks, and running a measurement in a process of its own on one thread."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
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


def timed(
    command: Sequence[object],
    cores: Sequence[int],
    log: Path | None = None,
    *,
    may_fail: bool = False,
) -> dict[str, float]:
    """A command's times in seconds on these `cores`, and its largest process's memory. Linux only.

    `own_cpu_s` leaves out the processes that it starts.
    """
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores)), *map(str, command)]
    with log.open("w") if log else nullcontext() as output:
        started = time.monotonic()
        process = subprocess.Popen(pinned, stdout=output, stderr=output)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        wall = time.monotonic() - started
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    _, status, usage = os.wait4(process.pid, 0)
    if status and not may_fail:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), pinned[:8])
    return {
        "wall_s": wall,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "own_cpu_s": (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"),
        "peak_mb": usage.ru_maxrss >> 10,
    }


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
