"""One method's `Decisions` in every condition, from its streams' stored scores."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.fusion import Fuser
from avf.parts import Fusion
from avf.recognition.steps.records import Decisions, Scores, TuningScores
from avf.recognition.tokens import Tokens


def _joined(tuning_scores: list[Path]) -> np.ndarray:
    """(streams, conditions × training tokens, words). A deaf stream is the same in each."""
    by_stream = [archive.load(path, TuningScores).values for path in tuning_scores]
    return np.array([np.concatenate(scores) for scores in np.broadcast_arrays(*by_stream)])


def run(
    output: Path,
    *,
    tokens: Path,
    scores: list[Path],
    tuning_scores: list[Path],
    streams: int,
    fusion: Fusion,
    options: dict[str, object],
) -> None:
    """`scores` are by stream and condition, and `tuning_scores` by stream and fold."""
    table = archive.load(tokens, Tokens)
    values = np.array([archive.load(path, Scores).values for path in scores])
    by_condition = values.reshape(streams, -1, *values.shape[1:]).swapaxes(0, 1)
    shape = len(by_condition), len(table.items)
    decisions = Decisions(np.full(shape, -1), np.full(shape, np.nan))
    for number, fold in enumerate(table.folds):
        fuser, test = Fuser(fusion, options), table.testing(fold)
        if not len(test):
            continue
        if fusion.learns:
            tuning = _joined(tuning_scores[number :: len(table.folds)])
            fuser.fit(tuning, np.resize(table.labels[table.training(fold)], tuning.shape[1]))
        for condition, stream_scores in enumerate(by_condition):
            fused = fuser(stream_scores[:, test], table.items.id[test])
            decisions.predicted[condition, test] = fused.scores.argmax(axis=1)
            decisions.weights[condition, test] = fused.weights
    archive.save(output, decisions)
