"""The classifier stage for one paper-sized speaker, on a finished run's features and splits."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from avf.archive import load
from avf.prominence import TEST
from avf.prominence.steps.classify import scaled_cues
from avf.prominence.steps.records import Splits, read_cues, read_words
from benchmarks.jobs import Job, finished_jobs
from benchmarks.timing import seconds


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


def _stock_split(
    features: np.ndarray, labels: np.ndarray, split: np.ndarray, svc: Any, job: dict[str, Any]
) -> None:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.model_selection import GridSearchCV, PredefinedSplit

    train, scale = split != TEST, 2 * features.var(axis=0).sum()
    folds, grid = (
        PredefinedSplit(split[train]),
        {"C": job["c"], "gamma": [g / scale for g in job["gamma"]]},
    )
    search = GridSearchCV(
        svc(), grid, scoring="roc_auc", cv=folds, refit=False, error_score="raise"
    )
    search.fit(features[train], labels[train])
    model = CalibratedClassifierCV(svc(**search.best_params_), cv=folds, ensemble=False)
    model.fit(features[train], labels[train]).predict_proba(features[~train])


def stock(results: str, library: str = "sklearn") -> float:
    """One split of each feature set stands for all splits."""
    if library == "sklearnex":
        import daal4py
        from sklearnex.svm import SVC

        daal4py.daalinit(1)
    else:
        from sklearn.svm import SVC
    total = 0.0
    for finished, count in _jobs(results):
        job = finished.arguments
        words, splits = read_words(job["words"]), load(job["splits"], Splits).splits
        cues = scaled_cues(words, read_cues(words, job["cues"]), job["streams"])
        for members in job["streams"].values():
            arguments = (
                np.hstack([cues[cue] for cue in members]),
                words.label.astype(int),
                splits[0],
                SVC,
                job,
            )
            total += count * len(splits) * seconds(lambda own=arguments: _stock_split(*own))
    return total
