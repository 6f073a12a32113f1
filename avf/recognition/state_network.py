"""Networks with all that it takes to score states every 20 ms, and their training."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol

import numpy as np

from avf.frames import Frames
from avf.progress import counting
from avf.rates import STRIDE
from avf.recognition.network import SMOOTHING, Network, log_softmax
from avf.recognition.optimiser import Optimiser

BATCH_FRAMES = (400, 2400)  # of 10 ms, like all lengths here
BATCHES = 12  # an epoch, as far as `BATCH_FRAMES` allows
LEAST_STEPS = 20  # a network that has learned nothing misleads the fusion
MOST_WARP = 0.15  # the logarithm of the factor by which speech is sped up or slowed down
KEPT_SILENCE = 10
JITTER = 2  # by which any sequence may lose its start and its end


class Lessons(Protocol):
    axes: np.ndarray | None  # (pixels or dimensions, inputs); None for the sound

    def vary(self, which: np.ndarray, rng: np.random.Generator) -> Frames:
        """The chosen sequences' 10 ms frames, as the network gets them."""


def sound_inputs(spectra: Frames) -> Frames:
    """Each band less its mean, in which loud frames count most: pauses must not move it."""
    loudness = np.sqrt(np.exp(spectra.data).mean(axis=1, keepdims=True))
    means = spectra.like(loudness * spectra.data).means() / spectra.like(loudness).means()
    return spectra.like((spectra.data - spectra.spread(means)) / 2)


@dataclass
class StateNetwork:
    axes: np.ndarray | None  # (pixels or dimensions, inputs); None for the sound
    networks: list[Network]
    log_prior: np.ndarray  # (states,)

    def __call__(self, inputs: Frames) -> Frames:
        """From 10 ms frames to (20 ms frames, states) of scaled log-likelihoods."""
        taps = inputs.window(_taps(self.axes)).reshape(len(inputs.data), -1)
        frames = inputs.like(taps).every(STRIDE)
        scores = self.networks[0].logits(frames)
        for network in self.networks[1:]:  # in place: a long clip's scores are large
            scores += network.logits(frames)
        scores /= len(self.networks)
        return frames.like(np.subtract(log_softmax(scores), self.log_prior, out=scores))


def _taps(axes: np.ndarray | None) -> list[int]:
    """Only the sound changes so fast that every 10 ms frame counts."""
    return list(range(STRIDE if axes is None else 1))


def _warped(
    states: Frames, taps: list[int], silence: int | None, rng: np.random.Generator
) -> Frames:
    """(20 ms frames, taps) of rows: at another speed, and with less of the silence around."""
    lengths, positions = states.lengths, states.positions()
    is_spoken = states.data != silence
    first = np.minimum.reduceat(np.where(is_spoken, positions, len(positions)), states.starts)
    last = np.maximum.reduceat(np.where(is_spoken, positions, -1), states.starts)
    first, last = np.where(last < 0, 0, first), np.where(last < 0, lengths, last)
    speed = np.exp(rng.uniform(-MOST_WARP, MOST_WARP, len(lengths)))
    jitter = np.minimum(JITTER, lengths / 4)
    begin = rng.uniform(0, np.maximum(first - KEPT_SILENCE, jitter))
    end = rng.uniform(np.minimum(last + KEPT_SILENCE, lengths - jitter), lengths)
    warped = Frames(states.data, np.ceil((end - begin) / (STRIDE * speed)).astype(int))
    steps = STRIDE * warped.positions() + np.array(taps)[:, None]
    moments = (warped.spread(begin) + warped.spread(speed) * steps).round().astype(int)
    rows = warped.spread(states.starts) + np.minimum(moments, warped.spread(lengths) - 1)
    return warped.like(rows.T)


def _batches(
    lengths: np.ndarray, which: np.ndarray, size: float, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    count = np.clip(round(lengths[which].sum() / size), 1, len(which))
    while True:
        yield from np.array_split(rng.permutation(which), count)


@dataclass(frozen=True)
class Course:
    """The networks' shapes, and for how long they learn."""

    dilations: Sequence[Sequence[int]]  # for each network
    width: int
    frames: int  # that they see in all, as far as `epochs` allows
    epochs: tuple[int, int]  # the least and the most
    silence: int | None  # its state

    def lasting(self, epochs: int | None) -> "Course":
        """With the user's number of `epochs`, if there is one."""
        return replace(self, epochs=(epochs, epochs)) if epochs else self


def fit_state_networks(
    lessons: Lessons,
    states: Frames,
    state_counts: np.ndarray,
    stages: Sequence[tuple[np.ndarray, float]],
    course: Course,
    rng: np.random.Generator,
) -> Iterator[StateNetwork]:
    """One after each stage, which has the indices of its sequences and its share of the steps.

    `states` are those of the lessons' frames, and `state_counts` is by word.
    """
    words = np.repeat(np.arange(len(state_counts)), state_counts)
    learned, _ = stages[-1]
    taps = _taps(lessons.axes)
    inputs = lessons.vary(learned[:1], rng).data.shape[1] * len(taps)
    optimisers = [
        Optimiser(Network.random(dilations, inputs, course.width, len(words), rng))
        for dilations in course.dilations
    ]
    counts = np.bincount(states.select(learned).data, minlength=len(words))
    # With the targets' `SMOOTHING`, or a rare word's states would score high in every frame.
    prior = (1 - SMOOTHING) * counts / counts.sum() + SMOOTHING / len(words)
    log_prior = np.log(prior, dtype=np.float32)
    size = np.clip(counts.sum() / BATCHES, *BATCH_FRAMES)
    epochs = np.clip(course.frames / counts.sum(), *course.epochs)
    steps = max(round(epochs * max(counts.sum() / size, 1)), LEAST_STEPS)
    progress = counting(np.arange(steps) / steps, steps, "steps of a network")
    for which, share in stages:
        batches = islice(_batches(states.lengths, which, size, rng), math.ceil(share * steps))
        for batch, done in zip(batches, progress, strict=False):
            targets = states.select(batch)
            rows = _warped(targets, taps, course.silence, rng)
            varied = lessons.vary(batch, rng).data.take(rows.data, axis=0)  # (frames, taps, inputs)
            frames = rows.like(varied.reshape(len(varied), -1))
            labels = targets.data[rows.data[:, 0]]
            for optimiser in optimisers:
                optimiser.step(optimiser.network.gradient(frames, labels, words), float(done))
        yield StateNetwork(lessons.axes, [each.average for each in optimisers], log_prior)
