"""Training a `Network` on batches that are varied afresh each time.

The hidden layers' steps are orthogonalised (Muon: Jordan and others, 2024), which reaches a given
error in far fewer of them. The rest follow Adam.
"""

from functools import reduce

import numpy as np

from avf.recognition.network import Network

RATE = 0.02
DECAY = 0.15
MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.99
WARM_UP, COOL_DOWN = 0.03, 0.6  # shares of the steps
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def _orthogonalised(matrix: np.ndarray) -> np.ndarray:
    """The tall matrix with all its singular values near 1."""
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    # Each step multiplies by a polynomial of the Gram matrix, so all can be worked out on that.
    gram = matrix.T @ matrix.copy()  # without the copy, BLAS takes a slower routine
    factors: list[np.ndarray] = []
    for _ in range(4):
        if factors:
            gram = factors[-1] @ gram @ factors[-1]
        factor = c * gram @ gram + b * gram
        factor.reshape(-1)[:: len(gram) + 1] += a
        factors.append(factor)
    return matrix @ reduce(np.matmul, factors)


class Optimiser:
    """`average` follows the last steps' networks, and is better than any one of them."""

    def __init__(self, network: Network) -> None:
        self.network, self._steps = network, 0
        self._parameters = [*network.weights, *network.biases]
        self._means = [np.zeros_like(each) for each in self._parameters]
        self._squares = [np.zeros_like(each) for each in self._parameters]
        self._averages = [each.copy() for each in self._parameters]

    @property
    def average(self) -> Network:
        copies, layers = [each.copy() for each in self._averages], len(self.network.weights)
        return Network(self.network.dilations, copies[:layers], copies[layers:])

    def _direction(self, index: int, gradient: np.ndarray) -> np.ndarray:
        mean, square = self._means[index], self._squares[index]
        mean += (1 - MOMENTUM) * (gradient - mean)
        if index < len(self.network.weights) - 1:
            ahead = MOMENTUM * mean + (1 - MOMENTUM) * gradient
            return _orthogonalised(ahead) * (0.3 * len(ahead) ** 0.5)
        square += (1 - SQUARE_MOMENTUM) * (gradient * gradient - square)
        return mean / (np.sqrt(square / (1 - SQUARE_MOMENTUM**self._steps)) + 1e-8)

    def step(self, gradient: Network, progress: float) -> None:
        """`progress` runs from 0 to 1 over the whole training."""
        self._steps += 1
        rate = RATE * min((progress + 1e-3) / WARM_UP, 1, (1 - progress) / COOL_DOWN)
        for index, part in enumerate([*gradient.weights, *gradient.biases]):
            parameter, average = self._parameters[index], self._averages[index]
            parameter *= 1 - rate * DECAY
            parameter -= rate * self._direction(index, part)
            average += min(20 / self._steps, 1) * (parameter - average)
