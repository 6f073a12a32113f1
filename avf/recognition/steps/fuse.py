"""One method's `Decisions` in every condition, from its streams' stored scores."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.fusion import Fuser
from avf.parts import Fusion
from avf.recognition.steps.records import Decisions, Scores
from avf.recognition.steps.train import TrainedStream
from avf.recognition.tokens import Tokens


def _tuning_scores(models: list[Path]) -> np.ndarray:
    """(streams, conditions × training tokens, words). A deaf stream is the same in each."""
    by_stream = [np.asarray(archive.load(path, TrainedStream).tuning_scores) for path in models]
    return np.array([np.concatenate(scores) for scores in np.broadcast_arrays(*by_stream)])


def run(
    output: Path,
    *,
    tokens: Path,
    scores: list[Path],
    models: list[Path],
    streams: int,
    fusion: Fusion,
    options: dict[str, object],
) -> None:
    """`scores` are by stream and condition; `models`, if the fusion learns, by stream and fold."""
    table = archive.load(tokens, Tokens)
    values = np.array([archive.load(path, Scores).values for path in scores])
    by_condition = values.reshape(streams, -1, *values.shape[1:]).swapaxes(0, 1)
    shape = len(by_condition), len(table.items)
    decisions = Decisions(np.full(shape, -1), np.full(shape, np.nan))
    for number, fold in enumerate(table.folds):
        fuser, test = Fuser(fusion, options), table.testing(fold)
        if fusion.learns:
            tuning = _tuning_scores(models[number :: len(table.folds)])
            fuser.fit(tuning, np.resize(table.labels[table.training(fold)], tuning.shape[1]))
        for condition, stream_scores in enumerate(by_condition):
            fused = fuser(stream_scores[:, test])
            decisions.predicted[condition, test] = fused.scores.argmax(axis=1)
            decisions.weights[condition, test] = fused.weights
    archive.save(output, decisions)
