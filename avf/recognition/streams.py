"""A stream is a linear projection of windows of features, and word models for the result."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from avf.frames import Frames
from avf.projections import canonical_correlation
from avf.recognition import hmm
from avf.recognition.mllt import fit_mllt

CCA_RIDGE = 0.01
FRAMES_PER_PHONE = 12
FIT_FRAMES = 60_000  # enough to estimate any projection here
BLOCK_CELLS = 100_000  # values that are projected at once, so that they stay in the cache
Sources = Mapping[str, Frames]
Lags = Mapping[str, list[int]]  # per source, the frames around each moment that the stream sees


def windows(sources: Sources, lags: Lags, rows: slice) -> list[np.ndarray]:
    """For each source, (rows, lags × dimensions)."""
    stacks = [sources[name].window(offsets, rows) for name, offsets in lags.items()]
    return [stack.reshape(len(stack), -1) for stack in stacks]


@dataclass
class Projection:
    """Windows of the sources, times `matrix` (inputs, outputs), less `offset` (outputs,)."""

    lags: Lags
    matrix: np.ndarray
    offset: np.ndarray

    def __call__(self, sources: Sources) -> Frames:
        frames = sources[next(iter(self.lags))]
        dtype = np.result_type(frames.data, self.matrix)
        projected = np.empty((len(frames.data), len(self.offset)), dtype)
        step = max(BLOCK_CELLS // len(self.matrix), 1)
        for start in range(0, len(projected), step):
            rows = slice(start, start + step)
            projected[rows] = (
                np.hstack(windows(sources, self.lags, rows)) @ self.matrix - self.offset
            )
        return frames.like(projected)

    def then(self, matrix: np.ndarray) -> "Projection":
        """This projection, followed by an (outputs, new outputs) one."""
        matrix = matrix.astype(np.float32)
        return Projection(self.lags, self.matrix @ matrix, self.offset @ matrix)


@dataclass
class Stream:
    projection: Projection
    models: hmm.WordModels

    def score(self, sources: Sources) -> np.ndarray:
        """Log-likelihood per frame, (tokens, words)."""
        return hmm.score(self.models, self.projection(sources))

    def free_score(self, sources: Sources) -> np.ndarray:
        """(tokens,): the same for states in any order, which no word can beat."""
        return hmm.free_score(self.models, self.projection(sources))


def select(sources: Sources, which: np.ndarray) -> Sources:
    return {name: frames.select(which) for name, frames in sources.items()}


def standardised_sample(sources: Sources, lags: Lags) -> tuple[Projection, np.ndarray, slice]:
    """The projection that standardises the windows, a sample of its output, and the rows used."""
    rows = slice(None, None, len(sources[next(iter(lags))].data) // FIT_FRAMES + 1)
    sample = np.hstack(windows(sources, lags, rows))
    mean = sample.mean(axis=0)
    sample -= mean
    scale = 1 / (np.sqrt(np.einsum("fd,fd->d", sample, sample) / len(sample)) + 1e-6)
    sample *= scale
    return Projection(lags, np.diag(scale), mean * scale), sample, rows


def fit_stream(
    sources: Sources,
    labels: np.ndarray,
    states: np.ndarray,
    *,
    lags: Lags,
    cca: bool = False,
    mllt: bool = False,
    mixtures: int = 3,
    token_lengths: np.ndarray | None = None,
) -> Stream:
    """With `cca`, the first source and the rest are replaced by their canonical variates.

    The `labels` are of the sources' sequences, or of the parts that `token_lengths` cut them into.
    """
    projection, sample, _ = standardised_sample(sources, lags)
    if cca:
        first, offsets = next(iter(lags.items()))
        x, y = np.hsplit(sample, [len(offsets) * sources[first].data.shape[1]])
        for_x, for_y, _ = canonical_correlation(x, y, ridge=CCA_RIDGE)
        blocks = [[for_x, np.zeros_like(for_x)], [np.zeros_like(for_y), for_y]]
        projection = projection.then(np.block(blocks))
    frames = projection(sources)
    if token_lengths is not None:
        frames = Frames(frames.data, token_lengths)
    trainer = hmm.Trainer(frames, labels, states)
    models = trainer.fit(mixtures=mixtures)
    if mllt:
        transform, models = fit_mllt(trainer, models)
        projection = projection.then(transform.T)
    return Stream(projection, models)


def state_counts(
    lengths: np.ndarray, labels: np.ndarray, words: int, *, phones: list[int] | None, per_phone: int
) -> np.ndarray:
    """States in proportion to each word's phones, guessed from its typical length if unknown."""
    if phones is None:
        by_word = (lengths[labels == word] for word in range(words))
        typical = [np.median(tokens if len(tokens) else lengths) for tokens in by_word]
        phones = np.clip(np.round(np.array(typical) / FRAMES_PER_PHONE), 1, 20).astype(int).tolist()
    # A word of one phone still has a way in and a way out.
    return per_phone * np.maximum(phones, 2)
