"""The classifier stage for one paper-sized speaker, on a finished run's features and splits."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from avf.archive import Archive
from avf.prominence import TEST
from avf.steps.prominence.classify import scaled_cues
from avf.steps.prominence.material import Words
from benchmarks.timing import seconds

SAMPLED_SNRS = ("snr=inf", "snr=0")


def _jobs(work: Path) -> list[tuple[dict[str, Any], float]]:
    """The sampled `classify` jobs of the first speaker, each with the number that it stands for."""
    first = min((work / "prominence/classify").iterdir())
    jobs = []
    for path in sorted(first.glob("*/*/*/*.npz")):
        peers = len(list(first.glob(f"*/*/{path.parent.name}/*.npz")))
        if path.parts[-3] in SAMPLED_SNRS:
            arguments = json.loads((work / "specs" / f"{path.stem}.json").read_text())["arguments"]
            for key in ("words", "features"):
                arguments[key] = [str(work / own) for own in arguments[key]]
            arguments["splits"] = str(work / arguments["splits"])
            jobs.append((arguments, 1 if path.parts[-3] == SAMPLED_SNRS[0] else peers - 1))
    return jobs


def ours(work: str) -> float:
    from avf.steps.prominence.classify import run

    jobs, scratch = _jobs(Path(work)), Path(work) / "benchmark.npz"
    run(scratch, **jobs[0][0])  # loads the compiled solver
    return sum(
        count * seconds(lambda own=arguments: run(scratch, **own)) for arguments, count in jobs
    )


def _stock_split(
    features: np.ndarray, labels: np.ndarray, split: np.ndarray, svc: Any, job: dict[str, Any]
) -> None:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.model_selection import GridSearchCV, PredefinedSplit

    train, scale = split != TEST, 2 * features.var(axis=0).sum()
    folds, grid = (
        PredefinedSplit(split[train]),
        {"C": job["costs"], "gamma": [g / scale for g in job["gammas"]]},
    )
    search = GridSearchCV(
        svc(), grid, scoring="roc_auc", cv=folds, refit=False, error_score="raise"
    )
    search.fit(features[train], labels[train])
    model = CalibratedClassifierCV(svc(**search.best_params_), cv=folds, ensemble=False)
    model.fit(features[train], labels[train]).predict_proba(features[~train])


def stock(work: str, library: str = "sklearn") -> float:
    """One split of each feature set stands for all splits."""
    if library == "sklearnex":
        import daal4py
        from sklearnex.svm import SVC

        daal4py.daalinit(1)
    else:
        from sklearn.svm import SVC
    total = 0.0
    for job, count in _jobs(Path(work)):
        words, splits = Words(job["words"]), Archive(job["splits"])["splits"]
        cues = scaled_cues(words, job["features"], job["sets"])
        for members in job["sets"].values():
            arguments = (
                np.hstack([cues[cue] for cue in members]),
                words.label.astype(int),
                splits[0],
                SVC,
                job,
            )
            total += count * len(splits) * seconds(lambda own=arguments: _stock_split(*own))
    return total
