"""Left-to-right whole-word GMM-HMMs, trained and scored for all words and tokens at once.

Arithmetic runs in the frames' own precision; float32 wants roughly standardised features.

A path through a chain leaves each earlier state exactly once. So the log probability of staying
is folded into the emissions, what remains of the transitions depends only on the end state, and
the recursion needs no transition matrix.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from avf.frames import Frames

IMPOSSIBLE = -1e30
NEGLIGIBLE = -30.0  # log ratios are clipped here: smaller ones would become slow denormals
CACHE_CELLS = 150_000  # Gaussians × frames evaluated at once
BATCH_CELLS = 4_000_000  # states × frames scored at once
Emitter = Callable[[np.ndarray, np.ndarray], object]


@dataclass
class WordModels:
    """The words' states follow one another. A word's last state has `stay` 1."""

    states: np.ndarray  # (words,)
    stay: np.ndarray  # (all states,)
    weights: np.ndarray  # (mixtures, all states)
    means: np.ndarray  # (mixtures, all states, dimensions)
    variances: np.ndarray

    @property
    def firsts(self) -> np.ndarray:
        """(words,): each word's first state."""
        return np.cumsum(self.states) - self.states

    def of_word(self, word: int) -> slice:
        return slice(self.firsts[word], self.firsts[word] + self.states[word])

    def single_states(self, which: np.ndarray) -> "WordModels":
        """The chosen states, each as a word of its own."""
        gaussians = self.weights[:, which], self.means[:, which], self.variances[:, which]
        return WordModels(np.ones(len(which), int), np.ones(len(which)), *gaussians)

    def coefficients(self, dtype: np.dtype) -> np.ndarray:
        """Their product with [x², x, 1] is log(stay × weight × density)."""
        precision = 1 / self.variances
        spread = np.log(2 * np.pi * self.variances) + self.means**2 * precision
        constant = np.log(self.weights * self.stay) - 0.5 * spread.sum(axis=-1)
        parts = [-0.5 * precision, self.means * precision, constant[..., None]]
        return np.concatenate(parts, axis=-1).astype(dtype)

    def end_scores(self, word: int, *, final: bool) -> np.ndarray:
        """The transitions' share of a path that ends in each of the word's states."""
        stay = self.stay[self.of_word(word)]
        scores = np.r_[0, np.cumsum(np.log1p(-stay[:-1]))] - np.cumsum(np.log(stay))
        if final:
            scores[:-1] = IMPOSSIBLE
        return scores

    def to_hmmlearn(self, word: int) -> Any:
        """One word as a `GMMHMM`, which lets a path end in any state."""
        from hmmlearn.hmm import GMMHMM

        chain = self.of_word(word)
        model = GMMHMM(int(self.states[word]), len(self.weights), init_params="", params="tmcw")
        model.n_features = self.means.shape[-1]
        model.startprob_ = np.eye(self.states[word])[0]
        model.transmat_ = np.diag(self.stay[chain]) + np.diag(1 - self.stay[chain][:-1], 1)
        model.weights_ = self.weights[:, chain].T.copy()
        model.means_ = self.means[:, chain].swapaxes(0, 1).copy()
        model.covars_ = self.variances[:, chain].swapaxes(0, 1).copy()
        return model


def _expand(data: np.ndarray) -> np.ndarray:
    expanded = np.ones((len(data), 2 * data.shape[1] + 1), data.dtype)
    np.square(data, out=expanded[:, : data.shape[1]])
    expanded[:, data.shape[1] : -1] = data
    return expanded


def _mix(terms: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Write to `out` the log of the sum over (mixtures, ...) log `terms`.

    The terms become their ratios to the largest, and the sum of those is returned.
    """
    top = terms.max(axis=0)
    terms -= top
    np.exp(terms.clip(NEGLIGIBLE, 0, out=terms), out=terms)
    total = terms.sum(axis=0)
    np.add(top, np.log(total), out=out)
    return total


def _emitter(models: WordModels, dtype: np.dtype) -> Emitter:
    coefficients = np.ascontiguousarray(models.coefficients(dtype).swapaxes(1, 2))
    return lambda data, out: _mix(_expand(data) @ coefficients, out)


class _Timeline:
    """Frames in order of time, longest sequence first, so that each step is one slice."""

    def __init__(self, frames: Frames) -> None:
        rank = np.argsort(np.argsort(-frames.lengths, kind="stable"))
        counts = np.bincount(frames.positions())
        edges = np.r_[0, np.cumsum(counts)]
        self.row_of_frame = edges[frames.positions()] + frames.spread(rank)
        self.frame_of_row = np.empty_like(self.row_of_frame)
        self.frame_of_row[self.row_of_frame] = np.arange(edges[-1])
        self.last_rows = edges[frames.lengths - 1] + rank
        self.sequences = len(rank)
        self.steps = [
            (slice(before, before + count), slice(now, now + count))
            for before, now, count in zip(edges, edges[1:], counts[1:], strict=False)
        ]


def _from_previous_state(alpha: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    moved = np.empty_like(alpha)
    moved.reshape(-1)[1:] = alpha.reshape(-1)[:-1]
    moved[:, firsts] = IMPOSSIBLE
    return moved


def _forward(alpha: np.ndarray, timeline: _Timeline, firsts: np.ndarray) -> None:
    """Turn log emissions (rows, states) into forward log probabilities, in place."""
    alpha[: timeline.sequences, np.setdiff1d(np.arange(alpha.shape[1]), firsts)] = IMPOSSIBLE
    for before, now in timeline.steps:
        stayed, moved = alpha[before], _from_previous_state(alpha[before], firsts)
        top = np.maximum(stayed, moved)
        rest = np.minimum(stayed, moved, out=moved)
        rest -= top
        np.exp(rest.clip(NEGLIGIBLE, 0, out=rest), out=rest)
        rest += 1
        top += np.log(rest, out=rest)
        alpha[now] += top


def _occupancy(alpha: np.ndarray, timeline: _Timeline, ends: np.ndarray) -> np.ndarray:
    """State posteriors: each step hands its own back in proportion to the forward terms."""
    gamma = np.zeros_like(alpha)
    gamma[timeline.last_rows] = ends
    for before, now in reversed(timeline.steps):
        moved = _from_previous_state(alpha[before], np.array([0]))
        np.subtract(alpha[before], moved, out=moved)
        np.exp(moved.clip(NEGLIGIBLE, -NEGLIGIBLE, out=moved), out=moved)
        moved += 1
        np.divide(gamma[now], moved, out=moved)
        earlier = np.subtract(gamma[now], moved, out=gamma[before])
        earlier.reshape(-1)[:-1] += moved.reshape(-1)[1:]
        earlier.clip(1e-18, 2, out=earlier)
    return gamma


def path_scores(models: WordModels, frames: Frames, emit: Emitter, *, final: bool) -> np.ndarray:
    """(sequences, words). `emit(frames, out)` writes log(stay × emission) for every state."""
    states, firsts = len(models.stay), models.firsts
    chunk = max(CACHE_CELLS // models.weights.size, 64)
    order = np.argsort(frames.lengths, kind="stable")
    last = np.empty((len(order), states))
    for run in Frames(frames.data, frames.lengths[order]).batches(BATCH_CELLS // states):
        members = order[run]
        batch = frames.select(members)
        timeline = _Timeline(batch)
        alpha = np.empty((len(batch.data), states), batch.data.dtype)
        for start in range(0, len(alpha), chunk):
            rows = slice(start, start + chunk)
            emit(batch.data.take(timeline.frame_of_row[rows], axis=0), alpha[rows])
        _forward(alpha, timeline, firsts)
        last[members] = alpha[timeline.last_rows]
    last += np.concatenate([models.end_scores(w, final=final) for w in range(len(firsts))])
    return np.logaddexp.reduceat(last, firsts, axis=1)


def log_likelihoods(models: WordModels, frames: Frames, *, final: bool = True) -> np.ndarray:
    """(sequences, words). With `final`, paths must end in the word's last state."""
    return path_scores(models, frames, _emitter(models, frames.data.dtype), final=final)


def score(models: WordModels, frames: Frames) -> np.ndarray:
    """Log-likelihood per frame, (sequences, words). Short tokens are slowed to fit every model."""
    frames = frames.stretched(models.states.max())
    return log_likelihoods(models, frames) / frames.lengths[:, None]


def emissions(models: WordModels, data: np.ndarray) -> np.ndarray:
    """(frames, states): log(stay × density) of (frames, dimensions)."""
    emit = _emitter(models, data.dtype)
    chunk = max(CACHE_CELLS // models.weights.size, 64)
    found = np.empty((len(data), len(models.stay)), data.dtype)
    for start in range(0, len(data), chunk):
        rows = slice(start, start + chunk)
        emit(data[rows], found[rows])
    return found


def free_score(models: WordModels, frames: Frames) -> np.ndarray:
    """(sequences,): the log-likelihood per frame if any state may follow any other."""
    totals = []
    for data in np.array_split(frames.data, len(frames.data) * len(models.stay) // BATCH_CELLS + 1):
        each = emissions(models, data)
        top = each.max(axis=1, keepdims=True)
        rest = np.exp((each - top).clip(NEGLIGIBLE, 0)).sum(axis=1, keepdims=True)
        totals.append(top + np.log(rest))
    return frames.like(np.vstack(totals)).means()[:, 0]


class Trainer:
    """Baum-Welch for all words together.

    Variances are shrunk towards the pooled variance as if by `shrink` more frames, and floored at
    `floor` times it. A word without tokens gets the statistics of all frames.
    """

    def __init__(
        self,
        frames: Frames,
        labels: np.ndarray,
        states: np.ndarray,
        *,
        shrink: float = 20.0,
        floor: float = 0.05,
        final: bool = True,
    ) -> None:
        order = np.argsort(labels, kind="stable")
        self.frames = frames.select(order).stretched(states.max() if final else 1)
        self.labels, self.states = labels[order], states
        self.shrink, self.floor, self.final = shrink, floor, final
        self._timeline = _Timeline(self.frames)
        self._expanded = _expand(self.frames.data)
        self._word_of_frame = self.frames.spread(self.labels)
        self.log_likelihood = -np.inf

    def transform(self, matrix: np.ndarray) -> None:
        """Go on with each frame x replaced by `matrix` @ x."""
        data = self.frames.data
        for _, rows in self._chunks():  # in place: fresh memory is slow
            data[rows] = data[rows] @ matrix.T.astype(data.dtype)
            self._expanded[rows] = _expand(data[rows])

    def _chunks(self) -> Iterator[tuple[int, slice]]:
        edges = np.searchsorted(self._word_of_frame, np.arange(len(self.states) + 1))
        for word, states in enumerate(self.states):
            size = CACHE_CELLS // (4 * states)
            for start in range(edges[word], edges[word + 1], size):
                yield word, slice(start, min(start + size, edges[word + 1]))

    def flat_start(self) -> WordModels:
        """One Gaussian a state, from a uniform segmentation of each token."""
        frames, firsts = self.frames, np.cumsum(self.states) - self.states
        within = frames.positions() * frames.spread(self.states[self.labels] / frames.lengths)
        sums = np.zeros((1, self.states.sum(), self._expanded.shape[1]))
        for word, rows in self._chunks():
            member = np.arange(self.states[word])[:, None] == within[rows].astype(int)
            chain = slice(firsts[word], firsts[word] + self.states[word])
            sums[0, chain] += member.astype(frames.data.dtype) @ self._expanded[rows]
        tokens = np.repeat(np.bincount(self.labels, minlength=len(self.states)), self.states)
        return self._maximise(sums, tokens, sums[0, :, -1])

    def posteriors(self, models: WordModels) -> Iterator[tuple[int, slice, np.ndarray]]:
        """Yield (word, rows of `frames.data`, posteriors as (mixtures, states, rows))."""
        coefficients, timeline = models.coefficients(self._expanded.dtype), self._timeline
        alpha = np.zeros((len(self._expanded), self.states.max()), coefficients.dtype)
        ends = np.full((len(self.states), alpha.shape[1]), IMPOSSIBLE)
        mixtures = []
        for word, rows in self._chunks():
            ends[word, : self.states[word]] = models.end_scores(word, final=self.final)
            gaussians = coefficients[:, models.of_word(word)]
            terms = gaussians.reshape(-1, gaussians.shape[2]) @ self._expanded[rows].T
            terms = terms.reshape(*gaussians.shape[:2], -1)
            emitted = np.empty_like(terms[0])
            mixtures.append((terms, _mix(terms, emitted)))
            alpha[rows, : self.states[word]] = emitted.T
        alpha = alpha.take(timeline.frame_of_row, axis=0)
        _forward(alpha, timeline, np.array([0]))
        ends = ends[self.labels] + alpha[timeline.last_rows]
        totals = np.logaddexp.reduce(ends, axis=1, keepdims=True)
        self.log_likelihood, self._ends = float(totals.sum()), np.exp(ends - totals)
        gamma = _occupancy(alpha, timeline, self._ends)
        for (word, rows), (terms, total) in zip(self._chunks(), mixtures, strict=True):
            posterior = gamma.take(timeline.row_of_frame[rows], axis=0)[:, : self.states[word]]
            terms *= np.divide(posterior.T, total, out=total)
            yield word, rows, terms

    def step(self, models: WordModels) -> WordModels:
        """One EM iteration. `log_likelihood` becomes that of the models given."""
        sums = np.zeros((*models.weights.shape, self._expanded.shape[1]))
        for word, rows, posterior in self.posteriors(models):
            part = posterior.reshape(-1, posterior.shape[-1]) @ self._expanded[rows]
            sums[:, models.of_word(word)] += part.reshape(*posterior.shape[:2], -1)
        ended = [self._ends[self.labels == w, :n].sum(axis=0) for w, n in enumerate(self.states)]
        left = np.concatenate([e.sum() - np.cumsum(e) for e in ended])
        return self._maximise(sums, left, sums[..., -1].sum(axis=0) - np.concatenate(ended))

    def _maximise(self, sums: np.ndarray, left: np.ndarray, visits: np.ndarray) -> WordModels:
        size = self.frames.data.shape[1]
        # A trace of all the data keeps a component without frames defined.
        sums = sums + 1e-9 * sums.sum(axis=(0, 1)) / sums[..., -1].sum()
        counts = sums[..., -1:]
        means = sums[..., size:-1] / counts
        scatter = np.maximum(sums[..., :size] - counts * means**2, 0)
        pooled = np.maximum(scatter.sum(axis=(0, 1)) / counts.sum(), 1e-4)
        variances = (scatter + self.shrink * pooled) / (counts + self.shrink)
        rarest = 0.02 if self.floor else 1e-12
        stay = np.clip(1 - (left + 1e-9) / (visits + 2e-9), rarest, 1 - rarest)
        stay[np.cumsum(self.states) - 1] = 1
        weights = np.maximum(counts[..., 0] / counts[..., 0].sum(axis=0), rarest)
        variances = np.maximum(variances, self.floor * pooled)
        return WordModels(self.states, stay, weights / weights.sum(axis=0), means, variances)

    def fit(self, *, mixtures: int = 3, iterations: int = 3) -> WordModels:
        """Grow the mixtures one by one, with `iterations` EM steps at each size."""
        models = self.flat_start()
        for size in range(mixtures):
            models = _split_heaviest(models) if size else models
            for _ in range(iterations):
                models = self.step(models)
        return models


def _split_heaviest(models: WordModels) -> WordModels:
    heaviest = models.weights.argmax(axis=0), np.arange(len(models.stay))
    weights, means = models.weights.copy(), models.means.copy()
    nudge = 0.2 * np.sqrt(models.variances[heaviest])
    weights[heaviest] /= 2
    means[heaviest] -= nudge
    return replace(
        models,
        weights=np.vstack([weights, weights[heaviest]]),
        means=np.vstack([means, [means[heaviest] + 2 * nudge]]),
        variances=np.vstack([models.variances, [models.variances[heaviest]]]),
    )
