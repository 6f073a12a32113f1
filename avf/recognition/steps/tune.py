"""One stream's `TuningScores` for one fold, which fusions learn from."""

from itertools import zip_longest
from pathlib import Path

import numpy as np

from avf import archive
from avf.recognition.methods import StreamRecipe
from avf.recognition.steps.records import TuningScores, read_frames, read_sources
from avf.recognition.steps.train import TrainedStream, fit_recipe
from avf.recognition.streams import select
from avf.recognition.tokens import Tokens


def run(
    output: Path,
    *,
    tokens: Path,
    model: Path,
    spectra: list[Path],
    components: Path | None,
    noisy_frames: list[Path],
    fold: str,
    recipe: StreamRecipe,
    cepstra: int | None,
    inner_folds: int | None,
    seed: int,
) -> None:
    """`spectra` begin with clean speech. Without `inner_folds`, the scores are in sample."""
    table, trained = archive.load(tokens, Tokens), archive.load(model, TrainedStream)
    train, models = table.training(fold), trained.stream.models
    by_condition = [
        read_sources(read_frames(heard), components, read_frames(changed), train, cepstra)
        for heard, changed in zip_longest(spectra, [None, *noisy_frames])
    ]
    inner = table.inner_folds(fold, inner_folds or 1, seed)
    scores = np.empty((len(by_condition), len(train), len(table.vocabulary)))
    for part in (inner == number for number in np.unique(inner)):
        scorer = trained.stream
        if not part.all():
            rest, labels = select(by_condition[0], ~part), table.labels[train][~part]
            scorer = fit_recipe(
                recipe, rest, labels, models.states, reach=trained.reach, mixtures=len(models.means)
            )
        scores[:, part] = [scorer.score(select(sources, part)) for sources in by_condition]
    archive.save(output, TuningScores(scores))
