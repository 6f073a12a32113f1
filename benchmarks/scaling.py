"""How time and memory grow: `python -m benchmarks.scaling cores|speakers|words`.

Run `make bench` first.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from avf import archive
from avf.prominence.methods import FAMILIES
from avf.prominence.steps import classify
from avf.prominence.steps.records import Splits, read_words
from benchmarks.grids import AVF, BENCH, papers_grid


def cores() -> None:
    """The recognition grid on one core, to set beside `make bench`'s time on two."""
    print(papers_grid(BENCH / "recognition/manifest.csv", "recognition", 1))


def speakers() -> None:
    """The papers' costliest method on four words in two conditions, making the corpus included."""
    for count in (56, 560):
        folder = BENCH / f"speakers-{count}"
        folder.mkdir(parents=True)
        section = {
            "corpus": "demo",
            "demo": {"speakers": count, "words": 4},
            "methods": "two_level",
        }
        section |= {"noises": "white", "snrs": 10, "final_model": False}
        (folder / "config.yaml").write_text(yaml.safe_dump({"recognition": section}))
        started = time.monotonic()
        subprocess.run([AVF, "run", folder / "config.yaml"], check=True)
        print(f"{count} speakers: {time.monotonic() - started:.0f} s")
        peaks: dict[str, int] = {}
        cpu = 0.0
        for log in folder.glob("results/avf-work/**/*.log"):
            step = [part for part in log.with_suffix("").parts if "=" not in part][-1]
            cpu += json.loads(log.read_text())["cpu_s"]
            peaks[step] = max(peaks.get(step, 0), json.loads(log.read_text())["peak_mb"])
        print(f"{cpu:.0f} CPU s in jobs; peak MB:", peaks, flush=True)


def words() -> None:
    """The largest SVM with its search, on eight of the 11 speakers, tested on the other three."""
    work = BENCH / "prominence/grid/avf-work/prominence"
    patterns = ("words/*.npz", "acoustic/*/noise=clean/*.npz", "visual/*/noise=clean/*.npz")
    tables, heard, seen = (sorted(work.glob(pattern)) for pattern in patterns)
    speaker = read_words(tables).speaker
    split = [-1 if (number := int(name[1:])) > 8 else number % 3 for name in speaker]
    started = time.monotonic()
    with TemporaryDirectory() as scratch:
        splits = Path(scratch, "splits.npz")
        archive.save(splits, Splits(np.array([split]), None))
        sets = {name: list(cues) for name, cues in FAMILIES["av"].streams.items()}
        classify.run(
            Path(scratch, "out.npz"),
            words=tables,
            cues=heard + seen,
            splits=splits,
            streams=sets,
            c=[1, 8, 64],
            gamma=[0.125, 0.5, 2],
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    trained = sum(fold >= 0 for fold in split)
    print(
        f"{trained} of {len(split)} words in training: {time.monotonic() - started:.0f} s, "
        f"{peak} MB"
    )


if __name__ == "__main__":
    {"cores": cores, "speakers": speakers, "words": words}[sys.argv[1]]()
