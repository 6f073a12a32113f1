"""One method's decisions in every condition, from its streams' stored scores."""

from pathlib import Path
from typing import Any

import numpy as np

from avf import archive
from avf.archive import Archive
from avf.recognition.weights import fit_weight_network, fuse
from avf.steps.recognition.material import Tokens


def run(output: Path, tokens: str, scores: list[list[str]], network: dict[str, Any] | None) -> None:
    """`scores` has each stream's files by condition. Untested tokens are predicted as −1."""
    table = Tokens(tokens)
    streams = [np.array([Archive(path)["scores"] for path in own]) for own in scores]
    fused, gamma = streams[0], np.full(streams[0].shape[:2], np.nan)
    for fold, models in network["models"].items() if network else ():
        assert network
        tuning = np.broadcast_arrays(*(Archive(path)["tuning_scores"] for path in models))
        labels = np.tile(table.label[table.training(fold)], len(tuning[0]))
        weigh = fit_weight_network(
            np.concatenate(tuning[0]), np.concatenate(tuning[1]), labels, **network["settings"]
        )
        test = table.fold == fold
        for first, second, weight in zip(*streams, gamma, strict=True):
            weight[test] = weigh(first[test], second[test])
            first[test] = fuse(first[test], second[test], weight[test])
    predicted = np.where(np.isnan(fused[..., 0]), -1, fused.argmax(axis=2))
    archive.save(output, {"predicted": predicted, "gamma": gamma})
