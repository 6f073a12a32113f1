"""One method's test scores and detection figures in every condition, from stored log odds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from avf import archive
from avf.evaluation import metrics
from avf.logistic import log_odds
from avf.prominence import TEST
from avf.prominence.fusion import best_weight, evidence, product, weighted
from avf.steps.prominence.pools import TestRows


def _parts(
    files: list[list[str]], rows: TestRows, groups: list[list[str]]
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Per pool and split: (audio evidence, video evidence, the rest), the test mask, the labels."""
    for paths, splits, labels in zip(files, rows.splits, rows.labels, strict=True):
        if not len(labels):
            continue
        stored = {name: own for own in map(archive.Archive, paths) for name in own}
        audio, video, joint = ([stored[name][name] for name in group] for group in groups)
        prior = np.array([np.full(len(labels), log_odds(labels[s != TEST])) for s in splits])
        parts = np.stack([evidence(audio, prior), evidence(video, prior), product(joint, prior)], 1)
        yield from ((own, split == TEST, labels) for own, split in zip(parts, splits, strict=True))


def _scores(
    files: list[list[str]], rows: TestRows, groups: list[list[str]], weigh: str | None
) -> tuple[np.ndarray, float]:
    tested, weights = [], []
    for parts, test, labels in _parts(files, rows, groups):
        tested.append(parts[:, test])
        if weigh == "held_out":
            audio, video, rest = parts[:, ~test]
            weights += [best_weight(audio, video, rest, labels[~test])] * test.sum()
    audio, video, rest = np.hstack(tested)
    if not weigh:
        return audio + video + rest, np.nan
    weight = np.array(weights or best_weight(audio, video, rest, rows.label))
    return weighted(audio, video, rest, weight), float(weight.mean())


def _summary(scores: np.ndarray, weight: float, rows: TestRows) -> dict[str, Any]:
    scores = scores.astype(np.float32)
    curve = metrics.roc(scores, rows.label)
    eers = metrics.weighted_eers(scores, rows.label, rows.unit, rows.resampling.weights)
    eers += metrics.equal_error_rate(*curve) - eers[0]  # the threshold grid's small error
    own = [rows.speaker == speaker for speaker in range(len(rows.speakers))]
    curves = [metrics.roc(scores[mask], rows.label[mask]) for mask in own]
    return {
        "scores": scores,
        "weight": weight,
        "auc": metrics.area_under(*curve),
        "eers": eers.clip(0, 1),
        "roc": metrics.thinned(*curve),
        "speakers": [[metrics.area_under(*c), metrics.equal_error_rate(*c)] for c in curves],
    }


def run(
    output: Path,
    pools: list[dict[str, Any]],
    conditions: list[list[list[str]]],
    groups: list[list[str]],
    weigh: str | None,
    seed: int,
) -> None:
    """`conditions` has each pool's files. `weigh` is the protocol that picks λ, if there is a λ."""
    rows = TestRows(pools, seed)
    summaries = (_summary(*_scores(files, rows, groups, weigh), rows) for files in conditions)
    archive.save(output, ((str(number), summary) for number, summary in enumerate(summaries)))
