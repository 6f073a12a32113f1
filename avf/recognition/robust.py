"""The `robust` recogniser: several streams, fused with weights that follow their reliability.

It sees a token's log mel spectra and lip components, and nothing about the noise.
`avf.recognition.robust_training` makes one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from avf.clip import Timed
from avf.frames import Frames
from avf.recognition import hmm
from avf.recognition.familiarity import Evidence, Familiarity, clarity_of
from avf.recognition.features import audio_features
from avf.recognition.streams import Lags, Projection, Sources, Stream


def robust_sources(spectra: Frames | None, lips: Frames | None, shortest: int) -> Sources:
    """All that the streams read, slowed down to at least `shortest` frames a token."""
    sources = {"lips": lips} if lips else {}
    if spectra:
        sources |= {
            "mel": spectra,
            "centred": spectra.centred(),
            "mfcc": audio_features(spectra, energy=True),
        }
    return {name: frames.stretched(shortest) for name, frames in sources.items()}


@dataclass
class NetworkStream:
    """Word models whose emissions are a network's state posteriors over the states' priors."""

    hidden: Projection
    output: np.ndarray
    bias: np.ndarray
    log_prior: np.ndarray
    models: hmm.WordModels

    def score(self, sources: Sources) -> np.ndarray:
        """Log-likelihood per frame, (tokens, words)."""
        shift = (np.log(self.models.stay) - self.log_prior).astype(np.float32)

        def emit(hidden: np.ndarray, out: np.ndarray) -> None:
            odds = np.maximum(hidden, 0) @ self.output + self.bias
            odds = np.exp((odds - odds.max(axis=1, keepdims=True)).clip(-30, 0))
            out[:] = np.log(odds / odds.sum(axis=1, keepdims=True) + 1e-7) + shift

        frames = self.hidden(sources)
        return hmm.path_scores(self.models, frames, emit, final=True) / frames.lengths[:, None]

    def free_score(self, sources: Sources) -> np.ndarray:
        """Posteriors sum to one, so states in any order fit all tokens alike."""
        return np.zeros(len(sources[next(iter(self.hidden.lags))].lengths))


def signs_of_reliability(scores: np.ndarray) -> np.ndarray:
    """From (streams, tokens, words): how far each stream's best word leads, and its fit."""
    best = scores.max(axis=2)
    return np.vstack([np.log(best - scores.mean(axis=2) + 1e-3), best]).T


@dataclass
class ReliabilityFusion:
    """Weights each stream by a linear function of all streams' standardised signs."""

    streams: list[str]
    mean: np.ndarray
    spread: np.ndarray
    scale: np.ndarray  # of each stream's scores
    matrix: np.ndarray  # (signs + 1, streams)

    def inputs(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(tokens, signs + 1) and the scaled (streams, tokens, words) scores."""
        signs = ((signs_of_reliability(scores) - self.mean) / self.spread).clip(-4, 4)
        centred = scores - scores.max(axis=2, keepdims=True)
        return np.c_[signs, np.ones(len(signs))], centred * self.scale[:, None, None]

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """Each word's log probability, (tokens, words)."""
        signs, scaled = self.inputs(scores)
        return log_posteriors(np.logaddexp(0, signs @ self.matrix), scaled)


def log_posteriors(weights: np.ndarray, scaled: np.ndarray) -> np.ndarray:
    """(tokens, words), from (tokens, streams) weights and (streams, tokens, words) scores."""
    fused = np.einsum("ts,stw->tw", weights, scaled)
    fused -= fused.max(axis=1, keepdims=True)
    return fused - np.log(np.exp(fused).sum(axis=1, keepdims=True))


def evidence_of(
    streams: Iterable[Stream | NetworkStream], sources: Sources, scores: np.ndarray
) -> Evidence:
    """`scores` are the streams' own, (streams, tokens, words)."""
    lengths = next(iter(sources.values())).lengths
    clarity = clarity_of(sources["mel"]) if "mel" in sources else np.zeros((len(lengths), 2))
    free = np.array([stream.free_score(sources) for stream in streams])
    return Evidence(scores, free, lengths, clarity)


def modalities_of(lags: Lags) -> set[str]:
    return {"video" if source == "lips" else "audio" for source in lags}


@dataclass
class Robust:
    """`fusions` has one for "audio", "video" and "audio+video", as far as training had them.

    So has `familiarities`, in a model that is meant for new recordings.
    """

    components: np.ndarray | None  # (pixels, count) of the lip images
    streams: Mapping[str, Stream | NetworkStream]
    fusions: Mapping[str, ReliabilityFusion]
    familiarities: Mapping[str, Familiarity]

    def project_lips(self, lips: Sequence[Timed], lengths: Sequence[int]) -> Frames | None:
        """The tokens' lip images as this model sees them, each with its number of 10 ms frames."""
        if self.components is None or not lips:
            return None
        from avf.recognition.lips import project  # SciPy is slow to import, and scoring needs none

        return project(lips, lengths, repeat(self.components))

    def __call__(self, spectra: Frames | None, lips: Frames | None) -> np.ndarray:
        """Each word's log probability, (tokens, words), from either modality or both."""
        modalities, streams, sources = self._prepare(spectra, lips)
        return self.fusions[modalities](np.array([stream.score(sources) for stream in streams]))

    def with_familiarity(
        self, spectra: Frames | None, lips: Frames | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log probabilities, and each token's chance of being any word of the vocabulary.

        That chance is 1 if the model cannot tell.
        """
        modalities, streams, sources = self._prepare(spectra, lips)
        scores = np.array([stream.score(sources) for stream in streams])
        fused = self.fusions[modalities](scores)
        if modalities not in self.familiarities:
            return fused, np.ones(len(fused))
        evidence = evidence_of(streams, sources, scores)
        return fused, self.familiarities[modalities](evidence, fused.argmax(axis=1))

    def _prepare(
        self, spectra: Frames | None, lips: Frames | None
    ) -> tuple[str, list[Stream | NetworkStream], Sources]:
        present = {"audio": spectra, "video": lips}
        modalities = "+".join(name for name, frames in present.items() if frames)
        streams = [self.streams[name] for name in self.fusions[modalities].streams]
        return modalities, streams, robust_sources(spectra, lips, streams[0].models.states.max())


@dataclass
class TrainedRobust:
    """A fold's recogniser, with its test tokens' lips, which are the same in every noise."""

    model: Robust
    test_lips: Frames | None
