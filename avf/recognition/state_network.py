"""A pair of networks with all that it takes to score states every 20 ms, and its training."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from avf.frames import Frames
from avf.rates import STRIDE
from avf.recognition.lessons import Lessons
from avf.recognition.network import Network, log_softmax
from avf.recognition.optimiser import Optimiser

# One network sees 0.1 s each way, and one 0.32 s. Alone, that would learn a small corpus by heart.
DILATIONS = ((1, 1, 1, 2), (1, 1, 2, 4, 8))
WIDTH = 96
BATCH_FRAMES = (400, 2400)  # of 10 ms, like all lengths here
BATCHES = 12  # an epoch, as far as `BATCH_FRAMES` allows
MOST_WARP = 0.15  # the logarithm of the factor by which speech is sped up or slowed down
KEPT_SILENCE = 10
HELD_UNTIL = 0.6  # the share of the training that goes without the held-out sequences


@dataclass
class StateNetwork:
    axes: np.ndarray | None  # (pixels or dimensions, inputs); None for the sound
    networks: list[Network]
    log_prior: np.ndarray  # (states,)

    def __call__(self, inputs: Frames) -> Frames:
        """From 10 ms frames to (20 ms frames, states) of scaled log-likelihoods."""
        taps = inputs.window(_taps(self.axes)).reshape(len(inputs.data), -1)
        frames = inputs.like(taps).every(STRIDE)
        logits = sum(network.logits(frames) for network in self.networks) / len(self.networks)
        return frames.like(log_softmax(np.asarray(logits)) - self.log_prior)


def _taps(axes: np.ndarray | None) -> list[int]:
    """Only the sound changes so fast that every 10 ms frame counts."""
    return list(range(STRIDE if axes is None else 1))


def _warped(states: Frames, taps: list[int], rng: np.random.Generator) -> Frames:
    """(20 ms frames, taps) of rows: at another speed, and with less of the silence around."""
    sequences = []
    for start, path in zip(states.starts, states.split(), strict=True):
        spoken, speed = np.flatnonzero(path), np.exp(rng.uniform(-MOST_WARP, MOST_WARP))
        first, last = spoken[[0, -1]] if len(spoken) else (0, len(path))
        begin = rng.uniform(0, max(first - KEPT_SILENCE, 0.5))
        end = rng.uniform(min(last + KEPT_SILENCE, len(path)), len(path))
        moments = np.arange(begin, end, STRIDE * speed)[:, None] + speed * np.array(taps)
        sequences.append(start + np.minimum(moments.round().astype(int), len(path) - 1))
    return Frames.of(sequences)


def _batches(
    lengths: np.ndarray, which: np.ndarray, size: float, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    count = np.clip(round(lengths[which].sum() / size), 1, len(which))
    while True:
        yield from np.array_split(rng.permutation(which), count)


def fit_state_network(
    lessons: Lessons,
    states: Frames,
    state_count: int,
    is_held: np.ndarray,
    *,
    epochs: float,
    rng: np.random.Generator,
) -> tuple[StateNetwork, StateNetwork]:
    """The network, and one from along the way that has not yet seen the sequences `is_held`.

    `states` are those of the lessons' frames. State 0 is silence.
    """
    taps, everything = _taps(lessons.axes), np.arange(len(states.lengths))
    inputs = lessons.vary(everything[:1], rng).data.shape[1] * len(taps)
    optimisers = [
        Optimiser(Network.random(each, inputs, WIDTH, state_count, rng), rng) for each in DILATIONS
    ]
    size = np.clip(len(states.data) / BATCHES, *BATCH_FRAMES)
    steps = max(round(epochs * len(states.data) / size), round(epochs), 2)
    counts = np.bincount(states.data, minlength=state_count) + 1
    log_prior = np.log(counts / counts.sum()).astype(np.float32)
    networks = []
    rest = everything if is_held.all() else everything[~is_held]
    stages = np.split(np.arange(steps), [round(HELD_UNTIL * steps)])
    for which, stage in zip((rest, everything), stages, strict=True):
        for step, batch in zip(stage, _batches(states.lengths, which, size, rng), strict=False):
            targets = states.select(batch)
            rows = _warped(targets, taps, rng)
            frames = lessons.vary(batch, rng).data[rows.data].reshape(len(rows.data), -1)
            for optimiser in optimisers:
                optimiser.step(rows.like(frames), targets.data[rows.data[:, 0]], step / steps)
        networks.append(
            StateNetwork(lessons.axes, [each.average for each in optimisers], log_prior)
        )
    return networks[1], networks[0]
