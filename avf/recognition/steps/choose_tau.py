"""One fold's windowed CCA, at the τ with the fewest errors on clean speech."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.recognition.steps.records import Scores
from avf.recognition.steps.train import TrainedStream
from avf.recognition.tokens import Tokens


def run(
    output: Path, *, tokens: Path, models: list[Path], test_scores: list[Path], fold: str
) -> None:
    """Judged on the training part's inner scores or, as published, on the `test_scores`."""
    table = archive.load(tokens, Tokens)
    candidates = [archive.load(path, TrainedStream) for path in models]
    if test_scores:
        judged = np.flatnonzero(np.isin(table.items.fold, table.folds))
        scores = [archive.load(path, Scores).values[judged] for path in test_scores]
    else:
        judged = table.training(fold)
        scores = [np.asarray(candidate.tuning_scores)[0] for candidate in candidates]
    errors = (np.argmax(scores, axis=2) != table.labels[judged]).sum(axis=1)
    archive.save(output, candidates[errors.argmin()])
