"""The robust recogniser's `Scores` in one condition, which are log probabilities."""

from pathlib import Path

from avf import archive
from avf.recognition.robust import TrainedRobust
from avf.recognition.steps.records import Scores, read_frames
from avf.recognition.tokens import Tokens


def run(output: Path, *, tokens: Path, models: list[Path], spectra: Path | None) -> None:
    table = archive.load(tokens, Tokens)
    scores = table.no_scores()
    for fold, path in zip(table.folds, models, strict=True):
        if len(test := table.testing(fold)):
            trained = archive.load(path, TrainedRobust)
            heard = read_frames(spectra, test) if spectra else None
            scores[test] = trained.model(heard, trained.test_lips)
    archive.save(output, Scores(scores))
