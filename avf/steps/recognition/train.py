"""One stream's models for one fold, with scores of the training part to tune fusion on."""

from pathlib import Path
from typing import Any

import numpy as np

from avf import archive
from avf.recognition.streams import Stream, fit_stream, select, state_counts
from avf.steps.recognition.material import Tokens, read_sources


def run(
    output: Path,
    tokens: str,
    fold: str,
    sources: dict[str, str],
    cepstra: int,
    recipe: dict[str, Any],
    topology: dict[str, Any],
    tuning: dict[str, Any] | None,
) -> None:
    table = Tokens(tokens)
    train = table.training(fold)
    labels, clean = table.label[train], read_sources(sources, train, cepstra)
    states = state_counts(table.span[train, 1], labels, len(table.vocabulary), **topology)
    stream, scores = fit_stream(clean, labels, states, **recipe), None
    if tuning:
        everything = np.ones(len(train), bool)
        scorers: list[tuple[Stream, np.ndarray]] = [(stream, everything)]
        if tuning["inner_folds"]:
            inner = table.inner_folds(fold, tuning["inner_folds"], tuning["seed"])
            parts = [inner == k for k in np.unique(inner)]
            if len(parts) > 1:
                scorers = [
                    (fit_stream(select(clean, ~part), labels[~part], states, **recipe), part)
                    for part in parts
                ]
        scores = np.empty((1 + len(tuning["noisy"]), len(train), len(states)))
        for condition, path in zip(scores, [None, *tuning["noisy"]], strict=True):
            heard = clean | read_sources({"audio": path} if path else {}, train, cepstra)
            for scorer, part in scorers:
                condition[part] = scorer.score(select(heard, part))
    archive.save(output, {"stream": stream, "tuning_scores": scores})
