"""One stream's `Scores` in one condition."""

from itertools import zip_longest
from pathlib import Path

from avf import archive
from avf.recognition.steps.records import Scores, read_frames, read_sources
from avf.recognition.steps.train import TrainedStream
from avf.recognition.tokens import Tokens


def run(
    output: Path,
    *,
    tokens: Path,
    models: list[Path],
    spectra: Path | None,
    components: list[Path],
    changed_frames: Path | None,
    cepstra: int | None,
) -> None:
    """`models`, and `components` if the stream has any, are by fold."""
    table = archive.load(tokens, Tokens)
    heard, changed, scores = read_frames(spectra), read_frames(changed_frames), table.no_scores()
    for fold, model, axes in zip_longest(table.folds, models, components):
        if len(test := table.testing(fold)):
            stream = archive.load(model, TrainedStream).stream
            scores[test] = stream.score(read_sources(heard, axes, changed, test, cepstra))
    archive.save(output, Scores(scores))
