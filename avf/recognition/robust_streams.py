"""Training the streams of `robust` on clean tokens and made-up variations of them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from avf.frames import Frames
from avf.projections import discriminants
from avf.recognition import hmm
from avf.recognition.mllt import fit_mllt
from avf.recognition.robust import NetworkStream, modalities_of, robust_sources
from avf.recognition.streams import (
    Lags,
    Projection,
    Sources,
    Stream,
    fit_stream,
    select,
    standardised_sample,
    windows,
)

TRAINING_FRAMES = 250_000
HIDDEN_UNITS = 256
EPOCH_RATES = (2e-3, 2e-3, 4e-4)
LDA_RIDGE = 0.015


@dataclass(frozen=True)
class RobustStream:
    """`kind` is `clean` (GMMs on clean tokens), `lda` (GMMs on discriminants) or `network`."""

    kind: str
    lags: Lags
    discriminants: int = 0


RECIPES = {
    "clean": RobustStream("clean", {"mfcc": [0]}),
    "noisy": RobustStream("lda", {"mel": [-6, -4, -2, 0, 2, 4, 6]}, 24),
    "network": RobustStream("network", {"centred": [-9, -6, -4, -2, -1, 0, 1, 2, 4, 6, 9]}),
    "lips": RobustStream("lda", {"lips": [-8, -4, 0, 4, 8]}, 20),
}


def _align(clean: Sources, labels: np.ndarray, states: np.ndarray) -> tuple[hmm.WordModels, Frames]:
    """Simple word models, and each frame's state under its own word's."""
    lags = {"mfcc": [0]} if "mfcc" in clean else {"lips": [-4, 0, 4]}
    stream = fit_stream(clean, labels, states, lags=lags, mixtures=1)
    frames = stream.projection(clean)
    classes = np.empty(len(frames.data), int)
    for word in np.unique(labels):
        tokens = frames.select(labels == word)
        path = stream.models.to_hmmlearn(word).predict(tokens.data, tokens.lengths)
        classes[frames.spread(labels == word)] = stream.models.firsts[word] + path
    return stream.models, frames.like(classes)


def _fit_network(
    sources: Sources, classes: np.ndarray, models: hmm.WordModels, lags: Lags, seed: int
) -> NetworkStream:
    standardise, _, _ = standardised_sample(sources, lags)
    rows = slice(None, None, len(classes) // (TRAINING_FRAMES + 1) + 1)
    (inputs,) = windows(sources, lags, rows)
    inputs *= standardise.matrix.diagonal()
    inputs -= standardise.offset
    count, targets = len(models.stay), classes[rows]
    if len(missing := np.setdiff1d(np.arange(count), targets)):  # every state needs an output
        inputs = np.pad(inputs, ((0, len(missing)), (0, 0)))
        targets = np.concatenate([targets, missing])
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        batch_size=min(256, len(inputs)),
        alpha=0.02,
        max_iter=1,
        warm_start=True,
        random_state=np.random.RandomState(seed),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate in EPOCH_RATES:
            network.set_params(learning_rate_init=rate).fit(inputs, targets)
    hidden = standardise.then(network.coefs_[0])
    hidden = Projection(lags, hidden.matrix, hidden.offset - network.intercepts_[0])
    prior = (np.bincount(classes, minlength=count) + 1) / len(classes)
    return NetworkStream(hidden, network.coefs_[1], network.intercepts_[1], np.log(prior), models)


def _fit_discriminant(
    sources: Sources,
    labels: np.ndarray,
    classes: np.ndarray,
    states: np.ndarray,
    recipe: RobustStream,
) -> Stream:
    projection, sample, rows = standardised_sample(sources, recipe.lags)
    projection = projection.then(
        discriminants(sample, classes[rows], recipe.discriminants, ridge=LDA_RIDGE)
    )
    trainer = hmm.Trainer(projection(sources), labels, states)
    transform, models = fit_mllt(trainer, trainer.fit(iterations=2), rounds=1)
    return Stream(projection.then(transform.T), models)


def sources_of_copies(
    sounds: list[Frames], pictures: list[Frames], which: np.ndarray, states: np.ndarray
) -> Sources:
    """The chosen tokens of every copy, one copy after the other."""

    def joined(copies: list[Frames]) -> Frames | None:
        return Frames.joined([copy.select(which) for copy in copies]) if copies else None

    return robust_sources(joined(sounds), joined(pictures), states.max())


class StreamTrainer:
    """Trains the streams on any part of the tokens' copies. The first copies are unchanged."""

    def __init__(
        self,
        heard: list[Frames],
        seen: list[Frames],
        labels: np.ndarray,
        states: np.ndarray,
        seed: int,
    ) -> None:
        self._heard, self._seen = heard, seen
        self._labels, self._states, self._seed = labels, states, seed
        present = {"audio": heard, "video": seen}
        self.modalities = [name for name, copies in present.items() if copies]
        unchanged = sources_of_copies(heard[:1], seen[:1], np.arange(len(labels)), states)
        self._models, self._classes = _align(unchanged, labels, states)

    def fit(self, which: np.ndarray) -> dict[str, Stream | NetworkStream]:
        states, labels = self._states, self._labels[which]
        copies = len(self._heard or self._seen)
        varied = sources_of_copies(self._heard, self._seen, which, states)
        targets = np.tile(self._classes.select(which).data, copies)
        streams: dict[str, Stream | NetworkStream] = {}
        for name in streams_within(self.modalities):
            recipe = RECIPES[name]
            if recipe.kind == "clean":
                unchanged = select(varied, np.arange(len(labels)))
                streams[name] = fit_stream(unchanged, labels, states, lags=recipe.lags)
            elif recipe.kind == "network":
                seed = self._seed % 2**32
                streams[name] = _fit_network(varied, targets, self._models, recipe.lags, seed)
            else:
                all_labels = np.tile(labels, copies)
                streams[name] = _fit_discriminant(varied, all_labels, targets, states, recipe)
        return streams


def streams_within(modalities: Sequence[str]) -> list[str]:
    return [name for name in RECIPES if modalities_of(RECIPES[name].lags) <= set(modalities)]
