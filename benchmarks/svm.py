"""The classifier stage for one paper-sized speaker, on a finished run's features and splits."""

import os
from pathlib import Path

import numpy as np

from avf.archive import load
from avf.prominence.steps.classify import scaled_cues
from avf.prominence.steps.records import Splits, read_cues, read_words
from benchmarks.jobs import Job, finished_jobs
from benchmarks.timing import Estimate, seconds

SAMPLE = 2


def _jobs(results: str) -> list[tuple[Job, int]]:
    """The first speaker's `classify` jobs, clean and at 0 dB, and how many each stands for."""
    os.chdir(results)
    first, finished, jobs = (
        min(Path("avf-work/prominence/classify").iterdir()),
        finished_jobs(Path()),
        [],
    )
    for path in sorted(first.glob("*/*/*.npz")):
        noisy = len(list(first.glob(f"*/*/{path.name}"))) - 1
        if count := {"snr=inf": 1, "snr=0": noisy}.get(path.parent.name):
            jobs.append((finished[str(path)], count))
    return jobs


def ours(results: str) -> float:
    jobs, scratch = _jobs(results), Path("benchmark.npz")
    jobs[0][0].run(scratch)  # loads the compiled solver
    return sum(count * seconds(lambda job=job: job.run(scratch)) for job, count in jobs)


def stock(results: str, library: str = "sklearn") -> float:
    """`SAMPLE` splits of each feature set stand for all. Reading and scaling the cues is free."""
    from benchmarks import stock_svm

    estimate = Estimate()
    for finished, count in _jobs(results):
        job = finished.typed()
        words, splits = read_words(job["words"]), load(job["splits"], Splits).splits
        cues = scaled_cues(words, read_cues(words, job["cues"]), job["streams"])
        for members in job["streams"].values():
            features = np.hstack([cues[cue] for cue in members])
            with estimate.sample("kernels", count):
                machines = stock_svm.MACHINES[library](features, job["gamma"])
            with estimate.sample("fits", count * len(splits) / SAMPLE):
                for split in splits[:SAMPLE]:
                    stock_svm.classify(machines, words.label.astype(int), split, job["c"])
    return sum(estimate.stages.values())
