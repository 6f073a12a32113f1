import librosa
import numpy as np
import pytest
from scipy.linalg import eigh
from statsmodels.multivariate.cancorr import CanCorr

from avf.audio.levels import speech_level
from avf.audio.mfcc import log_mel, mel_bank
from avf.frames import Frames
from avf.projections import canonical_correlation, discriminants
from avf.recognition import augment
from avf.recognition.lips import at_audio_rate
from avf.recognition.methods import STREAMS
from avf.recognition.reliability import fit_fusion
from avf.recognition.weights import AdaptiveWeights, reliability, right_intervals
from tests.support import spoken


def test_cca_agrees_with_statsmodels():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 4))
    y = x @ rng.normal(size=(4, 7)) + 2 * rng.normal(size=(500, 7))
    (for_x, for_y, correlations), theirs = canonical_correlation(x, y), CanCorr(y, x)
    np.testing.assert_allclose(correlations, theirs.cancorr, atol=1e-8)
    np.testing.assert_allclose(abs(for_x), abs(theirs.x_cancoef) * 500**0.5, atol=1e-6)
    np.testing.assert_allclose(abs(for_y), abs(theirs.y_cancoef) * 500**0.5, atol=1e-6)


def test_discriminants_have_a_ridge_within_classes_alone():
    rng, classes = np.random.default_rng(0), np.arange(300) % 4
    data = rng.normal(size=(4, 6))[classes] + rng.normal(size=(300, 6)) @ rng.normal(size=(6, 6))
    means = np.array([data[classes == label].mean(axis=0) for label in range(4)])
    within = np.cov((data - means[classes]).T, bias=True) + 0.5 * np.eye(6)
    expected = eigh(np.cov(means.T, bias=True), within)[1][:, :2:-1]
    np.testing.assert_allclose(
        abs(discriminants(data, classes, 3, ridge=0.5)), abs(expected), atol=1e-6
    )


def test_windows_and_deltas_stay_within_a_token():
    frames = Frames.of([np.arange(3.0)[:, None], 10 + np.arange(6.0)[:, None] ** 2])
    assert frames.window([-1, 2])[2:4, :, 0].tolist() == [[1, 2], [10, 14]]
    expected = librosa.feature.delta(frames.split()[1], width=5, axis=0, mode="nearest")
    np.testing.assert_allclose(frames.deltas(2).split()[1], expected)
    assert STREAMS["cca_delay"].lags(4) == {"audio": [0], "video": [-4]}
    assert STREAMS["cca_window"].lags(1)["video"] == [-1, 0, 1]


def test_video_reaches_100_hz_whatever_its_frame_rate():
    expected = np.sin(9 * (np.arange(50) + 0.5) / 100)
    for times in (np.arange(14) / 25, np.arange(32) / 60, np.linspace(0, 0.75, 20) ** 2):
        ours = at_audio_rate(times, np.sin(9 * times)[:, None], 50)[:, 0]
        np.testing.assert_allclose(ours, expected - expected.mean(), atol=0.01)


def test_reliability_and_weight_intervals_by_arithmetic():
    assert reliability(np.array([[-1.0, -3, -7]])) == pytest.approx([4])
    first, second = np.array([[1.0, 0], [0, 1], [0, 1]]), np.array([[0, 3.01], [1.01, 0], [0, 1]])
    intervals = right_intervals(np.array([first, second]), np.zeros(3, int))
    np.testing.assert_allclose(intervals, [[0.76, 1], [0, 0.5], [np.nan, np.nan]])


def unreliable_half(seed):
    """The first stream knows the word in half of the tokens, and otherwise misleads a little."""
    rng, labels = np.random.default_rng(seed), np.arange(600) % 5
    good = np.arange(600) < 300
    first = rng.normal(size=(600, 5)) + 8 * np.eye(5)[labels] * good[:, None]
    return first, 0.3 * (rng.normal(size=(600, 5)) + 2 * np.eye(5)[labels]), labels, good


def test_the_network_trusts_the_reliable_stream():
    network, (*training, training_labels, _) = AdaptiveWeights(), unreliable_half(0)
    network.fit(np.array(training), training_labels)
    first, second, labels, good = unreliable_half(1)
    scores = np.array([first, second])
    weights = network.weights(scores)
    assert weights[good].mean() > weights[~good].mean() + 0.1
    right = [
        (own.argmax(axis=1) == labels).mean()
        for own in (network.decision_function(scores), first, second)
    ]
    assert right[0] > max(right[1:]) + 0.05


def test_robust_fusion_beats_both_streams_and_is_calibrated():
    first, second, labels, _ = unreliable_half(0)
    fusion = fit_fusion(["a", "b"], np.array([first, second]), labels)
    scores = np.array(unreliable_half(1)[:2])
    posteriors = np.exp(fusion(scores))
    accuracy = (posteriors.argmax(axis=1) == labels).mean()
    assert accuracy > (scores.argmax(axis=2) == labels).mean(axis=1).max() + 0.05
    assert posteriors.max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)


def test_made_up_noise_lands_near_its_snr(monkeypatch):
    monkeypatch.setattr(augment, "BABBLE_SHARE", 0)
    (samples, _, _, (word,)), bank = spoken(), mel_bank(8000)
    samples = samples[round(word.start * 16_000) : round(word.end * 16_000)]
    assert speech_level(samples) > -60
    clean = Frames.of([log_mel(samples, bank)] * 50)
    changes = [
        abs(
            augment.add_noise(clean, bank, np.random.default_rng(0), (snr, snr)).data - clean.data
        ).mean()
        for snr in (70, 20, 0)
    ]
    assert changes[0] < 0.05 < changes[1] < changes[2]
