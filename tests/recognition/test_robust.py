"""Training `robust` on very little."""

import numpy as np
from scipy.ndimage import gaussian_filter

from avf.frames import Frames
from avf.recognition.augment import add_noise
from avf.recognition.robust_training import fit_robust
from avf.recognition.scenes import Scenes

BANK = np.eye(26, dtype=np.float32).repeat(10, axis=0)


def spectra_of(labels, rng):
    """Synthetic words: each has its own smooth pattern, and each token a weaker one on top."""
    patterns = np.random.default_rng(1).normal(0, 9, (6, 40, 26))[labels]
    tokens = gaussian_filter(patterns + rng.normal(0, 4.5, patterns.shape), (0, 3, 1.5))
    tokens -= np.log(np.exp(tokens).mean(axis=(1, 2), keepdims=True))
    return Frames.of(list(tokens.astype(np.float32)))


def scenes_of(spectra):
    return Scenes(spectra.lengths, spectra, [], [])


def trained(labels, inner, epochs, rng):
    scenes, states = scenes_of(spectra_of(labels, rng)), np.full(labels.max() + 1, 6)
    options = {"new_voices": False, "open_set": False, "epochs": epochs, "seed": 0}
    return fit_robust(scenes, labels, states, bank=BANK, inner=inner, **options)


def test_a_word_whose_tokens_share_an_inner_fold_does_not_win_in_noise():
    rng, others = np.random.default_rng(0), np.arange(150) % 5
    training = trained(np.r_[np.arange(90) % 5, 5, 5], np.r_[np.arange(90) % 3, 0, 0], 10, rng)
    noisy = scenes_of(add_noise(spectra_of(others, rng), BANK, rng, (-6, -6)))
    for model in training.inner_models():
        assert (model(noisy).argmax(axis=1) == 5).mean() < 0.05


def test_one_epoch_of_four_tokens_is_enough_for_two_distinct_words():
    rng, labels = np.random.default_rng(0), np.arange(40) % 2
    model = trained(np.array([0, 0, 0, 1]), np.array([0, 1, 2, 0]), 1, rng).model
    assert (model(scenes_of(spectra_of(labels, rng))).argmax(axis=1) == labels).mean() > 0.9
