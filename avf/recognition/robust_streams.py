"""Training the streams of `robust` on clean tokens and made-up variations of them."""

from collections.abc import Mapping

import numpy as np

from avf.frames import Frames
from avf.projections import discriminants
from avf.recognition import hmm
from avf.recognition.mllt import fit_mllt
from avf.recognition.robust import NetworkStream, RobustStream, robust_sources
from avf.recognition.state_network import Course, Lessons, fit_state_networks
from avf.recognition.streams import Sources, Stream, fit_stream, standardised_sample

TRAINING_FRAMES = 250_000  # in all the copies that the discriminants are fitted to
LAGS = {"mel": [-6, -4, -2, 0, 2, 4, 6], "lips": [-8, -4, 0, 4, 8]}
DISCRIMINANTS, LDA_RIDGE = 24, 0.015
COURSE = Course(dilations=[(1, 1, 2, 4, 8)], width=64, frames=700_000, epochs=(4, 70), silence=None)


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


class StreamTrainer:
    """Trains the streams on any part of the tokens.

    `heard` and `seen` are copies of their spectra and lips, of which the first are unchanged.
    `lessons` are by modality.
    """

    def __init__(
        self,
        heard: list[Frames],
        seen: list[Frames],
        lessons: Mapping[str, Lessons],
        labels: np.ndarray,
        states: np.ndarray,
        *,
        epochs: int | None,
        seed: int,
    ) -> None:
        self._copies, self._lessons = {"mel": heard, "lips": seen}, lessons
        self._labels, self._states, self._seed = labels, states, seed
        self._course = COURSE.lasting(epochs)
        self._clean = robust_sources(
            heard[0] if heard else None, seen[0] if seen else None, states.max()
        )
        self._models, self._classes = _align(self._clean, labels, states)

    def _fit_clean(self, which: np.ndarray) -> Stream:
        sources = {"mfcc": self._clean["mfcc"].select(which)}
        return fit_stream(sources, self._labels[which], self._states, lags={"mfcc": [0]})

    def _fit_varied(self, source: str, which: np.ndarray) -> Stream:
        copies = [copy.select(which) for copy in self._copies[source]]
        sources = {source: Frames.joined(copies).stretched(self._states.max())}
        labels = np.tile(self._labels[which], len(copies))
        classes = np.tile(self._classes.select(which).data, len(copies))
        projection, sample, rows = standardised_sample(sources, {source: LAGS[source]})
        axes = discriminants(sample, classes[rows], DISCRIMINANTS, ridge=LDA_RIDGE)
        projection = projection.then(axes)
        trainer = hmm.Trainer(projection(sources), labels, self._states)
        transform, models = fit_mllt(trainer, trainer.fit(iterations=2), rounds=1)
        return Stream(projection.then(transform.T), models)

    def _fit_network(self, modality: str, which: np.ndarray) -> NetworkStream:
        lessons, rng = self._lessons[modality], np.random.default_rng(self._seed)
        (network,) = fit_state_networks(
            lessons, self._classes, self._states, [(which, 1)], self._course, rng
        )
        return NetworkStream(network, self._models)

    def fit(self, which: np.ndarray) -> dict[str, RobustStream]:
        """Those that hear come first."""
        streams: dict[str, RobustStream] = {}
        if "audio" in self._lessons:
            streams["clean"] = self._fit_clean(which)
            streams["noisy"] = self._fit_varied("mel", which)
            streams["network"] = self._fit_network("audio", which)
        if "video" in self._lessons:
            streams["lips"] = self._fit_varied("lips", which)
            streams["lip_network"] = self._fit_network("video", which)
        return streams
