"""The network against PyTorch's convolutions and gradients."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avf.clip import Timed, frame_times
from avf.frames import Frames
from avf.recognition.lessons import FeatureLessons
from avf.recognition.network import SMOOTHING, WORD_SHARE, Network
from avf.recognition.optimiser import NEWTON_SCHULZ, _orthogonalised
from avf.recognition.state_network import Course, _warped, fit_state_networks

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


@given(st.integers(0, 1000))
def test_a_warped_sequence_keeps_its_speech_and_stays_within_itself(seed):
    paths = [
        np.repeat([0, 1, 0], [50, 30, 40]),
        np.zeros(9, int),
        np.ones(1, int),
        np.ones(40, int),
    ]
    states = Frames.of(paths)
    rows = _warped(states, [0, 1], 0, np.random.default_rng(seed)).split()
    for its_rows, start, length in zip(rows, states.starts, states.lengths, strict=True):
        assert start <= its_rows.min() <= its_rows.max() < start + length
        assert (np.diff(its_rows.ravel()) >= 0).all()
    assert rows[0].min() <= 40 and rows[0].max() >= 86
    assert 25 <= states.data[rows[0]].sum() <= 36


def test_an_orthogonalised_step_keeps_its_directions_and_evens_out_their_sizes():
    rng = np.random.default_rng(0)
    left, _, right = np.linalg.svd(rng.normal(size=(192, 64)), full_matrices=False)
    sizes = np.geomspace(1, 1e-3, 64)
    expected = sizes / np.linalg.norm(sizes)
    for _ in range(4):
        expected = NEWTON_SCHULZ @ expected ** [[1], [3], [5]]
    found = _orthogonalised((left * sizes @ right).astype("f4"))
    np.testing.assert_allclose(left.T @ found @ right.T, np.diag(expected), atol=0.005)
