"""One method's test scores and detection figures in every condition, from stored log odds."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from avf import archive
from avf.evaluation import metrics
from avf.logistic import log_odds
from avf.prominence import TEST
from avf.prominence.fusion import best_weight, evidence, product, weighted
from avf.prominence.learned import beside_others, fit_stack
from avf.steps.prominence.pools import TestRows

Split = tuple[list[np.ndarray], np.ndarray, np.ndarray, np.ndarray]


def _splits(files: list[list[str]], rows: TestRows, groups: list[list[str]]) -> Iterator[Split]:
    """Per pool and split: each group's (classifiers, words), test mask, labels, word indices."""
    for paths, splits, labels, index in zip(
        files, rows.splits, rows.labels, rows.indices, strict=True
    ):
        if len(labels):
            stored = {name: own for own in map(archive.Archive, paths) for name in own}
            scores = [
                np.reshape([stored[n][n] for n in group], (-1, *splits.shape)) for group in groups
            ]
            for number, split in enumerate(splits):
                yield [own[:, number] for own in scores], split == TEST, labels, index


def _scores(
    splits: Iterator[Split], rule: str, published: bool, tested: np.ndarray
) -> tuple[np.ndarray, float]:
    """The test rows' scores, and the mean λ. Only λ as published sees the `tested` labels."""
    parts, weights = [], []
    for (audio, video, joint), test, labels, index in splits:
        if rule == "learned":
            inputs = beside_others(np.vstack([audio, video]).T, index)
            parts.append(fit_stack(inputs[~test], labels[~test])(inputs[test]))
            continue
        prior = np.full(len(labels), log_odds(labels[~test]))
        terms = np.array([evidence(audio, prior), evidence(video, prior), product(joint, prior)])
        parts.append(terms[:, test] if rule == "weighted" else terms[:, test].sum(axis=0))
        if rule == "weighted" and not published:
            audio, video, rest = terms[:, ~test]
            weights += [best_weight(audio, video, rest, labels[~test])] * test.sum()
    if rule != "weighted":
        return np.hstack(parts), np.nan
    audio, video, rest = np.hstack(parts)
    weight = np.array(weights or best_weight(audio, video, rest, tested))
    return weighted(audio, video, rest, weight), float(weight.mean())


def _summary(scores: np.ndarray, weight: float, rows: TestRows) -> dict[str, Any]:
    scores = scores.astype(np.float32)
    curve = metrics.roc(scores, rows.label)
    eers = rows.resampling.replicates(partial(metrics.weighted_eers, scores, rows.label))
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
    rule: str,
    published: bool,
    seed: int,
) -> None:
    """`conditions` has each pool's files."""
    rows = TestRows(pools, seed)
    summaries = (
        _summary(*_scores(_splits(files, rows, groups), rule, published, rows.label), rows)
        for files in conditions
    )
    archive.save(output, ((str(number), summary) for number, summary in enumerate(summaries)))
