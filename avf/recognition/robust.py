"""The `robust` recogniser: several streams, fused with weights that follow their reliability.

It sees a token's log mel spectra and lip images, and is told nothing about the condition.
`avf.recognition.robust_training` makes one.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from avf.frames import Frames
from avf.rates import STRIDE
from avf.recognition import hmm
from avf.recognition.familiarity import Evidence, Familiarity, clarity_of
from avf.recognition.features import audio_features
from avf.recognition.gate import Opinions, PictureGate
from avf.recognition.lips import on_components
from avf.recognition.perceptron import PerceptronStream
from avf.recognition.reliability import ReliabilityFusion
from avf.recognition.scenes import Scenes
from avf.recognition.sighting import sight
from avf.recognition.state_network import StateNetwork, sound_inputs
from avf.recognition.streams import Sources, Stream
from avf.recognition.synchrony import Synchrony

BATCH_FRAMES = 10_000
# The lips' streams, which follow those that hear in every list. The network is the better one,
# but is sure of itself on any picture, while the Gaussians fit a strange one badly.
SEEING = ("lips", "lip_network")


def robust_sources(spectra: Frames | None, lips: Frames | None, shortest: int) -> Sources:
    """All that the streams read, slowed down to at least `shortest` frames a token."""
    sources = {"lips": lips} if lips else {}
    if spectra:
        sources |= {
            "mel": spectra,
            "centred": spectra.centred(),  # for a `PerceptronStream`
            "mfcc": audio_features(spectra, energy=True),
        }
    return {name: frames.stretched(shortest) for name, frames in sources.items()}


@dataclass
class NetworkStream:
    """Word models whose emissions come from a network, on the sound or on the lips."""

    network: StateNetwork
    models: hmm.WordModels

    def _inputs(self, sources: Sources) -> Frames:
        return sound_inputs(sources["mel"]) if self.network.axes is None else sources["lips"]

    def score(self, sources: Sources) -> np.ndarray:
        """Log-likelihood per frame, (tokens, words)."""
        inputs, log_stay = self._inputs(sources), np.log(self.models.stay, dtype=np.float32)

        def emit(scores: np.ndarray, out: np.ndarray) -> None:
            np.add(scores, log_stay, out=out)

        totals = []
        for which in inputs.batches(BATCH_FRAMES):
            scores = self.network(inputs.select(which)).repeated(STRIDE, inputs.lengths[which])
            totals.append(hmm.path_scores(self.models, scores, emit, final=True))
        return np.vstack(totals) / inputs.lengths[:, None]

    def free_score(self, sources: Sources) -> np.ndarray:
        """Posteriors sum to one, so states in any order fit all tokens alike."""
        return np.zeros(len(next(iter(sources.values())).lengths))


RobustStream = Stream | NetworkStream | PerceptronStream


def evidence_of(streams: Iterable[RobustStream], sources: Sources, scores: np.ndarray) -> Evidence:
    """`scores` are the streams' own, (streams, tokens, words)."""
    lengths = next(iter(sources.values())).lengths
    clarity = clarity_of(sources["mel"]) if "mel" in sources else np.zeros((len(lengths), 2))
    free = np.array([stream.free_score(sources) for stream in streams])
    return Evidence(scores, free, lengths, clarity)


class _Judgement(NamedTuple):
    modalities: str
    sources: Sources
    scores: np.ndarray  # (streams, tokens, words)
    fused: np.ndarray


@dataclass
class Robust:
    """`fusions` has one for "audio", "video" and "audio+video", as far as training had them.

    So has `familiarities`, in a model that is meant for new recordings.
    """

    components: np.ndarray | None  # (pixels, count) of the lip images
    streams: Mapping[str, RobustStream]
    fusions: Mapping[str, ReliabilityFusion]
    familiarities: Mapping[str, Familiarity]
    synchrony: Synchrony | None  # these two, if training had both modalities
    gate: PictureGate | None

    def __call__(self, scenes: Scenes) -> np.ndarray:
        """Each word's log probability, (tokens, words), from either modality or both."""
        return self._judge(scenes).fused

    def with_familiarity(self, scenes: Scenes) -> tuple[np.ndarray, np.ndarray]:
        """The log probabilities, and each token's chance of being any word of the vocabulary.

        That chance is 1 if the model cannot tell.
        """
        modalities, sources, scores, fused = self._judge(scenes)
        if modalities not in self.familiarities:
            return fused, np.ones(len(fused))
        streams = [self.streams[name] for name in self.fusions[modalities].streams]
        evidence = evidence_of(streams, sources, scores)
        return fused, self.familiarities[modalities](evidence, fused.argmax(axis=1))

    def _judge(self, scenes: Scenes) -> _Judgement:
        seen = None
        if scenes.lips_around and self.components is not None:
            lips = on_components(scenes.lips_around, self.components)
            seen = sight(lips, scenes.lengths, scenes.spectra_around, self.synchrony)
        present = {"audio": scenes.spectra, "video": seen}
        modalities = "+".join(name for name, frames in present.items() if frames)
        streams = [self.streams[name] for name in self.fusions[modalities].streams]
        shortest = streams[0].models.states.max()
        sources = robust_sources(scenes.spectra, seen.lips if seen else None, shortest)
        scores = np.array([stream.score(sources) for stream in streams])
        fused = self.fusions[modalities](scores)
        if self.gate and seen and scenes.spectra:
            fused = self.gate(Opinions.of(self.fusions, scores), seen.signs)
        return _Judgement(modalities, sources, scores, fused)


@dataclass
class TrainedRobust:
    model: Robust
