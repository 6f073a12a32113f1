"""A `FeatureStream`'s `Scores` in one condition."""

from pathlib import Path

from avf import archive
from avf.recognition.feature_stream import FeatureStream, summaries
from avf.recognition.steps.records import Scores, SourceFrames
from avf.recognition.tokens import Tokens


def run(output: Path, *, tokens: Path, models: list[Path], frames: Path) -> None:
    table = archive.load(tokens, Tokens)
    described = summaries(archive.load(frames, SourceFrames).extracted.split())
    scores = table.no_scores()
    for fold, path in zip(table.folds, models, strict=True):
        test = table.testing(fold)
        scores[test] = archive.load(path, FeatureStream).score(described[test])
    archive.save(output, Scores(scores))
