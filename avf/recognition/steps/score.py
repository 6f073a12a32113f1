"""One stream's `Scores` in one condition."""

from itertools import zip_longest
from pathlib import Path

from avf import archive
from avf.recognition.steps.records import Scores, read_sources
from avf.recognition.steps.train import TrainedStream
from avf.recognition.tokens import Tokens


def run(
    output: Path,
    *,
    tokens: Path,
    models: list[Path],
    spectra: Path | None,
    components: list[Path],
    cepstra: int | None,
) -> None:
    """`models`, and `components` if the stream has any, are by fold."""
    table = archive.load(tokens, Tokens)
    scores = table.no_scores()
    for fold, model, projected in zip_longest(table.folds, models, components):
        if len(test := table.testing(fold)):
            stream = archive.load(model, TrainedStream).stream
            scores[test] = stream.score(read_sources([spectra, projected], test, cepstra))
    archive.save(output, Scores(scores))
