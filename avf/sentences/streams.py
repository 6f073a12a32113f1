"""The streams of sentences. Each one's `score` gives (20 ms frames, states) for every utterance."""

from dataclasses import dataclass

import numpy as np

from avf.frames import Frames
from avf.rates import STRIDE
from avf.recognition import hmm
from avf.recognition.features import VIDEO_DELTA_REACH, audio_features
from avf.recognition.lips import on_components
from avf.recognition.reliability import ReliabilityFusion
from avf.recognition.sighting import sight
from avf.recognition.state_network import StateNetwork, sound_inputs
from avf.recognition.streams import Stream
from avf.recognition.synchrony import Synchrony
from avf.sentences.frame_weights import frame_signs, weight_in_place
from avf.sentences.utterances import Utterances


@dataclass
class PapersFeatures:
    cepstra: int | None  # if the stream hears
    axes: dict[str, np.ndarray]  # of its other source, if it has one

    def __call__(self, utterances: Utterances) -> dict[str, Frames]:
        sources = {}
        if self.cepstra:
            sources["audio"] = audio_features(utterances.spectra, order=self.cepstra)
        for source, axes in self.axes.items():
            sources[source] = utterances.projected(source, axes).with_deltas(VIDEO_DELTA_REACH)
        return sources


@dataclass
class GaussianStream:
    features: PapersFeatures
    stream: Stream  # each of whose words is one state

    def score(self, utterances: Utterances) -> Frames:
        frames = self.stream.projection(self.features(utterances)).every(STRIDE)
        return frames.like(hmm.emissions(self.stream.models, frames.data))


@dataclass
class NetworkStream:
    source: str
    network: StateNetwork

    def score(self, utterances: Utterances) -> Frames:
        if self.network.axes is None:
            return self.network(sound_inputs(utterances.spectra))
        return self.network(utterances.projected(self.source, self.network.axes))


@dataclass
class Senses:
    """The networks for the sound and for the lips, and how to find the picture's lag."""

    heard: NetworkStream
    seen: NetworkStream
    synchrony: Synchrony

    def __call__(self, utterances: Utterances) -> tuple[list[np.ndarray], Frames]:
        """Both (frames, states) of scores, and each frame's signs of their reliability."""
        assert self.seen.network.axes is not None
        lips = on_components(utterances.sources["video"], self.seen.network.axes)
        sighting = sight(lips, utterances.lengths, utterances.sources["audio"], self.synchrony)
        heard, seen = self.heard.score(utterances), self.seen.network(sighting.lips)
        scores = [heard.data, seen.data]
        signs = np.hstack([frame_signs(scores, heard.lengths), heard.spread(sighting.signs)])
        return scores, heard.like(signs)


@dataclass
class FusedStream:
    """`robust` with both modalities."""

    senses: Senses
    fusion: ReliabilityFusion

    def score(self, utterances: Utterances) -> Frames:
        scores, signs = self.senses(utterances)
        return signs.like(weight_in_place(self.fusion, scores, signs.data))


StateStream = GaussianStream | NetworkStream | FusedStream


@dataclass
class TrainedStream:
    """The training part's held-out utterances take turns at the `inner` streams.

    None of those has seen its own, so their scores show how the stream does on new speech.
    """

    stream: StateStream
    inner: list[StateStream]

    def held_out_scores(self, held: Utterances) -> Frames:
        scores: dict[int, np.ndarray] = {}
        for turn, stream in enumerate(self.inner[: len(held.lengths)]):
            which = np.arange(turn, len(held.lengths), len(self.inner))
            scores.update(zip(which, stream.score(held.select(which)).split(), strict=True))
        return Frames.of([scores[number] for number in sorted(scores)])
