"""One fold's windowed CCA, at the τ with the fewest errors on clean speech."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.recognition.steps.records import Scores, TuningScores
from avf.recognition.steps.train import TrainedStream
from avf.recognition.tokens import Tokens


def run(
    output: dict[str, Path],
    *,
    tokens: Path,
    models: list[Path],
    tuning_scores: list[Path],
    test_scores: list[Path],
    fold: str,
) -> None:
    """Judged on the training part's inner scores or, as published, on the `test_scores`."""
    table = archive.load(tokens, Tokens)
    tunings = [archive.load(path, TuningScores) for path in tuning_scores]
    if test_scores:
        judged = np.flatnonzero(np.isin(table.items.fold, table.folds))
        scores = [archive.load(path, Scores).values[judged] for path in test_scores]
    else:
        judged = table.training(fold)
        scores = [tuning.values[0] for tuning in tunings]
    best = (np.argmax(scores, axis=2) != table.labels[judged]).sum(axis=1).argmin()
    archive.save(output["model"], archive.load(models[best], TrainedStream))
    archive.save(output["tuning_scores"], tunings[best])
