"""The robust recogniser's `TuningScores` for one fold, from its inner folds' models."""

from itertools import zip_longest
from pathlib import Path

import numpy as np

from avf import archive
from avf.recognition.robust_fusion import RobustTraining
from avf.recognition.steps.records import TuningScores, read_scenes
from avf.recognition.tokens import Tokens


def run(
    output: Path,
    *,
    tokens: Path,
    model: Path,
    spectra: list[Path],
    spectra_around: list[Path],
    lips_around: Path | None,
    fold: str,
) -> None:
    """The spectra are by condition."""
    table, trained = archive.load(tokens, Tokens), archive.load(model, RobustTraining)
    train, recognisers = table.training(fold), trained.inner_models()
    scores = np.empty((max(len(spectra), 1), len(train), len(table.vocabulary)))
    for of_condition, heard, around in zip_longest(scores, spectra, spectra_around):
        scenes = read_scenes(heard, around, lips_around)
        for inner, recogniser in zip(trained.inner_folds, recognisers, strict=True):
            of_condition[inner.held] = recogniser(scenes.select(train[inner.held]))
    archive.save(output, TuningScores(scores))
