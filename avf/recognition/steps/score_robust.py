"""The robust recogniser's `Scores` in one condition, which are log probabilities."""

from pathlib import Path

from avf import archive
from avf.recognition.robust import TrainedRobust
from avf.recognition.steps.records import Scores, read_scenes
from avf.recognition.tokens import Tokens


def run(
    output: Path,
    *,
    tokens: Path,
    models: list[Path],
    spectra: Path | None,
    spectra_around: Path | None,
    lips_around: Path | None,
) -> None:
    """It uses the modalities that it is given."""
    table, scenes = archive.load(tokens, Tokens), read_scenes(spectra, spectra_around, lips_around)
    scores = table.no_scores()
    for fold, path in zip(table.folds, models, strict=True):
        if len(test := table.testing(fold)):
            scores[test] = archive.load(path, TrainedRobust).model(scenes.select(test))
    archive.save(output, Scores(scores))
