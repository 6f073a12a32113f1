"""A residual network of dilated convolutions in time, which gives the states' posteriors.

Sequences lie side by side in one array, and none sees another.
The gradient is written out, so that the core needs no framework and no job waits for a compiler.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from avf.frames import Frames

# The shares of a frame's target that go to all states alike, and to any state of its word.
# The second allows for lips that are a little ahead of the sound that aligned them, or behind.
SMOOTHING, WORD_SHARE = 0.1, 0.45


class _Neighbours:
    """Puts each frame beside those before and after it. Beyond a sequence are zeros."""

    def __init__(self, frames: Frames) -> None:
        positions = frames.positions()
        # The rows whose neighbour so far ahead belongs to the next sequence.
        self._near_end = cache(lambda reach: np.flatnonzero(positions[reach:] < reach))

    def stacked(self, data: np.ndarray, reach: int) -> np.ndarray:
        """(frames, 3 × dimensions)."""
        stack = np.empty((len(data), 3, data.shape[1]), data.dtype)
        stack[:reach, 0] = stack[-reach:, 2] = 0
        stack[reach:, 0], stack[:, 1], stack[:-reach, 2] = data[:-reach], data, data[reach:]
        self._part(stack, reach)
        return stack.reshape(len(data), -1)

    def unstacked(self, gradient: np.ndarray, reach: int) -> np.ndarray:
        """The transpose of `stacked`."""
        stack = gradient.reshape(len(gradient), 3, -1)
        self._part(stack, reach)
        total = stack[:, 1].copy()
        total[:-reach] += stack[reach:, 0]
        total[reach:] += stack[:-reach, 2]
        return total

    def _part(self, stack: np.ndarray, reach: int) -> None:
        near_end = self._near_end(reach)
        stack[near_end + reach, 0] = stack[near_end, 2] = 0


class _Step(NamedTuple):
    """What the gradient needs of one layer."""

    normalised: np.ndarray
    scale: np.ndarray
    inputs: np.ndarray
    outputs: np.ndarray


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """In place."""
    logits -= logits.max(axis=1, keepdims=True)
    logits.clip(-40, 0, out=logits)  # smaller ones would become slow denormals
    logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
    return logits


def _wanted(posteriors: np.ndarray, targets: np.ndarray, words: np.ndarray) -> np.ndarray:
    """(frames, states). The word's share is spread as the network itself would spread it."""
    wanted = posteriors * (words == words[targets, None])
    wanted *= WORD_SHARE / wanted.sum(axis=1, keepdims=True)
    wanted += SMOOTHING / len(words)
    wanted[np.arange(len(targets)), targets] += 1 - SMOOTHING - WORD_SHARE
    return wanted


@dataclass
class Network:
    """It sees as many frames each way as its `dilations` add up to."""

    dilations: list[int]  # of the first layer, and then of each residual one
    weights: list[np.ndarray]  # (inputs, outputs) for each of those, and for the states
    biases: list[np.ndarray]

    @classmethod
    def random(
        cls,
        dilations: Sequence[int],
        inputs: int,
        width: int,
        states: int,
        rng: np.random.Generator,
    ) -> "Network":
        shapes = [(3 * inputs, width), *[(3 * width, width)] * len(dilations[1:]), (width, states)]
        weights = [rng.standard_normal(shape, np.float32) / shape[0] ** 0.5 for shape in shapes]
        biases = [np.zeros(outputs, np.float32) for _, outputs in shapes]
        return cls(list(dilations), weights, biases)

    def _forward(self, hidden: np.ndarray, neighbours: _Neighbours) -> list[_Step]:
        steps = []
        for layer, (weights, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            scale = np.ones((1, 1), hidden.dtype)
            if layer:  # to a root mean square of 1
                power = np.einsum("fd,fd->f", hidden, hidden)[:, None] / hidden.shape[1]
                scale = 1 / np.sqrt(power + 1e-4)
            inputs = normalised = hidden * scale
            if is_hidden := layer < len(self.dilations):
                inputs = neighbours.stacked(inputs, self.dilations[layer])
            outputs = inputs @ weights
            outputs += bias
            if is_hidden:
                np.maximum(outputs, 0, out=outputs)
                hidden = hidden + outputs if layer else outputs
            steps.append(_Step(normalised, scale, inputs, outputs))
        return steps

    def logits(self, frames: Frames) -> np.ndarray:
        """(frames, states)."""
        return self._forward(frames.data, _Neighbours(frames))[-1].outputs

    def gradient(self, frames: Frames, targets: np.ndarray, words: np.ndarray) -> "Network":
        """Of the mean cross-entropy. `targets`: each frame's state; `words`: each state's word."""
        neighbours = _Neighbours(frames)
        steps = self._forward(frames.data, neighbours)
        at_outputs = np.exp(log_softmax(steps[-1].outputs))
        at_outputs -= _wanted(at_outputs, targets, words)
        at_outputs /= len(targets)
        gradient, at_hidden = Network(self.dilations, [], []), np.zeros_like(steps[0].outputs)
        ones = np.ones(len(targets), at_outputs.dtype)
        for layer, step in reversed(list(enumerate(steps))):
            if is_hidden := layer < len(self.dilations):
                at_outputs = at_hidden * (step.outputs > 0)
            gradient.weights.insert(0, step.inputs.T @ at_outputs)
            gradient.biases.insert(0, ones @ at_outputs)  # quicker than a sum
            if layer:
                at_inputs = at_outputs @ self.weights[layer].T
                if is_hidden:
                    at_inputs = neighbours.unstacked(at_inputs, self.dilations[layer])
                along = np.einsum("fd,fd->f", at_inputs, step.normalised) / at_inputs.shape[1]
                at_inputs -= along[:, None] * step.normalised
                at_inputs *= step.scale
                at_hidden += at_inputs
        return gradient
