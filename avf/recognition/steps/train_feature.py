"""One fold's `FeatureStream` for `robust`, with its `TuningScores`."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.recognition.feature_stream import fit_feature_stream, summaries
from avf.recognition.steps.records import SourceFrames, TuningScores
from avf.recognition.tokens import Tokens


def run(
    output: dict[str, Path],
    *,
    tokens: Path,
    frames: list[Path],
    fold: str,
    inner_folds: int,
    seed: int,
) -> None:
    """`frames` are clean and then, if the feature hears, in made-up noise."""
    table = archive.load(tokens, Tokens)
    train, words = table.training(fold), len(table.vocabulary)
    extracted = (archive.load(path, SourceFrames).extracted for path in frames)
    copies = np.array([summaries(each.split(train)) for each in extracted])
    labels, inner = table.labels[train], table.inner_folds(fold, inner_folds, seed)
    stream = fit_feature_stream(copies, labels, words)
    scores = np.empty((len(copies), len(train), words))
    for part in (inner == number for number in np.unique(inner)):
        scorer = stream
        if not part.all():
            scorer = fit_feature_stream(copies[:, ~part], labels[~part], words)
        scores[:, part] = scorer.score(copies[:, part])
    archive.save(output["model"], stream)
    archive.save(output["tuning_scores"], TuningScores(scores))
