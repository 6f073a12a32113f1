"""One stream's models for one fold, with scores of the training part for fusions to learn from."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from avf import archive
from avf.recognition.methods import StreamRecipe
from avf.recognition.steps.records import read_sources
from avf.recognition.streams import Stream, fit_stream, select, state_counts
from avf.recognition.tokens import Tokens


@dataclass
class Tuning:
    inner_folds: int | None  # None scores in sample, as the paper does
    seed: int


@dataclass
class TrainedStream:
    stream: Stream
    reach: int  # τ or the delay, in frames
    tuning_scores: np.ndarray | None  # (clean and noisy conditions, training tokens, words)


def run(
    output: Path,
    *,
    tokens: Path,
    spectra: Path | None,
    components: Path | None,
    noisy_spectra: list[Path],
    fold: str,
    recipe: StreamRecipe,
    reach: int,
    cepstra: int | None,
    mixtures: int,
    states_per_phone: int,
    phones: list[int] | None,
    tuning: Tuning | None,
) -> None:
    table = archive.load(tokens, Tokens)
    train = table.training(fold)
    labels, words = table.labels[train], len(table.vocabulary)
    clean = read_sources([spectra, components], train, cepstra)
    states = state_counts(
        table.lengths[train], labels, words, phones=phones, per_phone=states_per_phone
    )
    fit = partial(
        fit_stream,
        states=states,
        lags=recipe.lags(reach),
        cca=recipe.cca is not None,
        mllt=recipe.mllt,
        mixtures=mixtures,
    )
    trained = TrainedStream(fit(clean, labels), reach, None)
    if tuning:
        inner = table.inner_folds(fold, tuning.inner_folds or 1, tuning.seed)
        parts = [inner == number for number in np.unique(inner)]
        scorers = [trained.stream]
        if len(parts) > 1:
            scorers = [fit(select(clean, ~part), labels[~part]) for part in parts]
        trained.tuning_scores = np.empty((1 + len(noisy_spectra), len(train), words))
        for scores, path in zip(trained.tuning_scores, [None, *noisy_spectra], strict=True):
            sources = clean | read_sources([path], train, cepstra)
            for scorer, part in zip(scorers, parts, strict=True):
                scores[part] = scorer.score(select(sources, part))
    archive.save(output, trained)
