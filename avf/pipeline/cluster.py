"""What Snakemake's SLURM executor leaves undone: killed runs' jobs, and jobs that SLURM forgets."""

import hashlib
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from avf.errors import AvfError
from avf.pipeline import WORK

ON_CLUSTER = f"{WORK}/on-cluster"  # exists while cluster jobs of this folder may be alive
# The executor waits up to 180 s between two looks at the queue.
SAFE_JOB_AGE = 210


def _slurm(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True)


def job_prefix(output: Path) -> str:
    """The start of the names of this folder's jobs."""
    return "avf" + hashlib.sha256(os.fsencode(output / WORK)).hexdigest()[:12]


def cancel_earlier_jobs(output: Path) -> None:
    if not ((output / ON_CLUSTER).exists() and shutil.which("squeue")):
        return
    for _ in range(300):
        listing = _slurm("squeue", "--me", "-h", "-o", "%i %j")
        if listing.returncode:
            cause = listing.stderr.strip()
            raise AvfError(f"cannot tell if an earlier run's cluster jobs live: {cause}")
        jobs = [line.partition(" ") for line in listing.stdout.splitlines()]
        ours = [job for job, _, name in jobs if name.startswith(job_prefix(output))]
        if not ours:
            (output / ON_CLUSTER).unlink()
            return
        _slurm("scancel", *ours)
        time.sleep(1)
    raise AvfError(f"an earlier run's cluster jobs do not end: {' '.join(ours)}")


def _job_age() -> int | None:
    """For how many seconds squeue shows a finished job; 0 is for ever."""
    if not shutil.which("scontrol"):
        return None
    found = re.search(r"^MinJobAge\s*=\s*(\d+)", _slurm("scontrol", "show", "config").stdout, re.M)
    return int(found[1]) if found else None


def safe_first_wait() -> int | None:
    """A short wait before the first look at the queue, in seconds, if no job can be missed."""
    age = _job_age()
    if age == 0:
        return 0  # with any other wait, the executor would take this age for too short
    return 5 if age and age >= SAFE_JOB_AGE else None


def require_lasting_status() -> None:
    """The executor takes a job that it cannot find for one that is still running."""
    age = _job_age()
    if not age or age >= SAFE_JOB_AGE:
        return
    if not shutil.which("sacct") or _slurm("sacct", "--noheader", "-X", "--name", "avf").returncode:
        raise AvfError(
            f"this cluster forgets a finished job after {age} s and sacct does not answer, so the "
            f"run could wait for ever; ask for accounting or a MinJobAge of {SAFE_JOB_AGE} s, or "
            "run avf within one job, without --profile slurm"
        )
