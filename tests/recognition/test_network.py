"""The network against PyTorch's convolutions and gradients."""

import numpy as np
import pytest

from avf.clip import Timed, frame_times
from avf.frames import Frames
from avf.recognition.lessons import FeatureLessons
from avf.recognition.network import SMOOTHING, WORD_SHARE, Network
from avf.recognition.state_network import Course, fit_state_networks

DILATIONS = (1, 1, 2, 4, 8)


def test_posteriors_and_gradients_agree_with_pytorch_on_each_sequence_alone():
    torch = pytest.importorskip("torch")
    layers, rng = torch.nn.functional, np.random.default_rng(0)
    network = Network.random(DILATIONS, 5, 8, 4, rng)
    network.biases = [rng.standard_normal(bias.shape, np.float32) for bias in network.biases]
    frames = Frames.of([rng.standard_normal((n, 5), np.float32) for n in (3, 40, 1, 9)])
    targets = rng.integers(4, size=len(frames.data))
    weights, biases = (
        [torch.tensor(each, requires_grad=True) for each in part]
        for part in (network.weights, network.biases)
    )

    def logits(sequence):
        def convolved(x, layer):
            kernel = weights[layer].reshape(3, x.shape[1], -1).permute(2, 1, 0)
            reach = DILATIONS[layer]
            return layers.conv1d(x.T, kernel, biases[layer], padding=reach, dilation=reach).T.relu()

        hidden = convolved(torch.tensor(sequence), 0)
        for layer in range(1, len(DILATIONS)):
            hidden = hidden + convolved(layers.rms_norm(hidden, [8], eps=1e-4), layer)
        return layers.rms_norm(hidden, [8], eps=1e-4) @ weights[-1] + biases[-1]

    theirs = torch.cat(list(map(logits, frames.split())))
    np.testing.assert_allclose(network.logits(frames), theirs.detach(), atol=1e-5)
    by_word = theirs.reshape(-1, 2, 2).logsumexp(dim=2)
    loss = WORD_SHARE * layers.cross_entropy(by_word, torch.tensor(targets // 2))
    loss += (1 - WORD_SHARE) * layers.cross_entropy(
        theirs, torch.tensor(targets), label_smoothing=SMOOTHING / (1 - WORD_SHARE)
    )
    loss.backward()
    ours = network.gradient(frames, targets, np.array([0, 0, 1, 1]))
    for found, expected in zip(ours.weights + ours.biases, weights + biases, strict=True):
        np.testing.assert_allclose(found, expected.grad, atol=1e-5)


def test_a_state_that_occurs_once_does_not_outscore_silence():
    rng = np.random.default_rng(0)
    states = Frames.of([np.repeat([0, 1 + number % 2, 0], 40) for number in range(40)])
    states.data[60:62] = 3
    values = np.eye(4, dtype=np.float32)[states.data] + rng.normal(0, 0.3, (4800, 4)).astype("f4")
    timed = [Timed(frame_times(120), each) for each in states.like(values).split()]
    lessons = FeatureLessons([timed], states.lengths, states.lengths)
    course = Course([(1, 1)], width=16, frames=100_000, epochs=(1, 99), silence=0)
    stages = [(np.arange(40), 1)]
    (network,) = fit_state_networks(lessons, states, np.ones(4, int), stages, course, rng)
    scores = network(states.like(values @ network.axes).centred()).data
    assert (scores.argmax(axis=1) == states.every(2).data).mean() > 0.95
