"""One stream's models for one fold."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avf import archive
from avf.recognition.methods import StreamRecipe
from avf.recognition.steps.records import read_frames, read_sources
from avf.recognition.streams import Sources, Stream, fit_stream, state_counts
from avf.recognition.tokens import Tokens


@dataclass
class TrainedStream:
    stream: Stream
    reach: int  # τ or the delay, in frames


def fit_recipe(
    recipe: StreamRecipe,
    sources: Sources,
    labels: np.ndarray,
    states: np.ndarray,
    *,
    reach: int,
    mixtures: int,
) -> Stream:
    lags, cca = recipe.lags(reach), recipe.cca is not None
    return fit_stream(
        sources, labels, states, lags=lags, cca=cca, mllt=recipe.mllt, mixtures=mixtures
    )


def run(
    output: Path,
    *,
    tokens: Path,
    spectra: Path | None,
    components: Path | None,
    fold: str,
    recipe: StreamRecipe,
    reach: int,
    cepstra: int | None,
    mixtures: int,
    states_per_phone: int,
    phones: list[int] | None,
) -> None:
    table = archive.load(tokens, Tokens)
    train = table.training(fold)
    labels, words = table.labels[train], len(table.vocabulary)
    clean = read_sources(read_frames(spectra), components, None, train, cepstra)
    lengths = next(iter(clean.values())).lengths
    states = state_counts(lengths, labels, words, phones=phones, per_phone=states_per_phone)
    stream = fit_recipe(recipe, clean, labels, states, reach=reach, mixtures=mixtures)
    archive.save(output, TrainedStream(stream, reach))
