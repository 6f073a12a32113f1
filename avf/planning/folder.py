"""The work folder: who may use it, and clearing up after earlier runs."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from avf.errors import AvfError
from avf.planning.jobs import SPECS, Job

WORK = "avf-work"
LOCK = "run.lock"
ON_CLUSTER = "on-cluster"  # exists while cluster jobs of this folder may be alive


def work_folder(output: Path) -> Path:
    work = output / WORK
    if work.exists() and not (work / LOCK).exists() and any(work.iterdir()):
        raise AvfError(f"{work}: avf did not make this folder; move it or use --output")
    work.mkdir(parents=True, exist_ok=True)
    (work / LOCK).open("a").close()
    return work


def cluster_prefix(work: Path) -> str:
    """The start of the names of this folder's SLURM jobs."""
    return "avf" + hashlib.sha256(os.fsencode(work)).hexdigest()[:12]


def _cancel_cluster_jobs(work: Path) -> None:
    for _ in range(300):
        listing = subprocess.run(
            ["squeue", "--me", "-h", "-o", "%i %j"], capture_output=True, text=True
        )
        if listing.returncode:
            raise AvfError(
                f"cannot tell if an earlier run's cluster jobs live: {listing.stderr.strip()}"
            )
        jobs = [line.partition(" ") for line in listing.stdout.splitlines()]
        if not (ours := [job for job, _, name in jobs if name.startswith(cluster_prefix(work))]):
            return
        subprocess.run(["scancel", *ours], capture_output=True)
        time.sleep(1)
    raise AvfError(f"an earlier run's cluster jobs do not end: {' '.join(ours)}")


def take_over(work: Path) -> None:
    """Hold the folder until this process ends, however it ends."""
    try:
        fcntl.flock(os.open(work / LOCK, os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise AvfError(
            f"{work.parent} is in use by another run; wait for it or use --output"
        ) from None
    if (work / ON_CLUSTER).exists() and shutil.which("squeue"):
        _cancel_cluster_jobs(work)
        (work / ON_CLUSTER).unlink()
    # Outputs appear whole or not at all, so what a killed Snakemake left here is only in the way.
    for name in ("locks", "incomplete", "metadata"):
        shutil.rmtree(work / ".snakemake" / name, ignore_errors=True)


def prune(work: Path, jobs: Iterable[Job]) -> None:
    """Delete superseded results. Those of speakers or conditions no longer asked for stay."""
    jobs = list(jobs)
    keys = {job.key for job in jobs}
    for folder in {work / SPECS, *((work / job.output).parent for job in jobs)}:
        for path in folder.iterdir() if folder.exists() else ():
            key = path.name.partition(".")[0]
            if path.name.startswith(".partial-") or (
                len(key) == 20 and "=" not in key and key not in keys
            ):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
