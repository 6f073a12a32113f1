"""`audio_unsupervised`: how far a word stands out from those around it, in its sound.

Five cues are summed, each in steps of about its usual spread among the words of a sentence. The
steps are fixed, so a word's score does not depend on what else is measured with it.
"""

from collections.abc import Sequence

import numpy as np

from avf.clip import Timed
from avf.logistic import sigmoid
from avf.prominence.acoustic import nucleus_weights
from avf.prominence.functionals import ALONG, moments_of, sample
from avf.rates import FRAME_RATE

LENGTH_STEP = 0.4  # in the natural logarithm of seconds
HEIGHT_STEP = 2.5  # semitones
MOVEMENT_STEP = 0.5  # in the logarithm of the pitch's spread
LEVEL_STEP = 4.0  # dB, of loudness and of spectral emphasis
MOST_STEPS = 3  # a tracking error must not outweigh all else
REACH = 2.0  # seconds: the σ of the window of words around
PHRASE_PAUSE = 0.3  # seconds
RISE = 1.5  # semitones above the usual pitch, at which a phrase's end is as likely a rise as not


def _rises(spans: np.ndarray, final_pitch: np.ndarray) -> np.ndarray:
    """(words,): from 0 to 1, whether each word's phrase ends high."""
    ends = np.flatnonzero(np.append(spans[1:, 0] - spans[:-1, 1] >= PHRASE_PAUSE, True))
    return sigmoid(final_pitch[ends[np.searchsorted(ends, np.arange(len(spans)))]] - RISE)


def prominence_scores(frames: Timed, spans: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """(words,), about 0 for an ordinary word. `frames` are the prosody extractor's."""
    contours = sample(frames.values[:, :4], (moments_of(spans) - frames.times[0]) * FRAME_RATE)
    loudness, f0, voicing, _ = contours.transpose(2, 0, 1)
    level, height, _, emphasis = np.einsum("wm,wmd->dw", nucleus_weights(contours), contours)
    # An accent's movement goes on beyond the loud part of the word.
    heard = 10 ** ((loudness - loudness.max(axis=1, keepdims=True)) / 40) * (voicing + 0.05) ** 2
    mean = np.average(f0, axis=1, weights=heard)
    spread = np.sqrt(np.average((f0 - mean[:, None]) ** 2, axis=1, weights=heard))
    final = np.average(f0, axis=1, weights=heard * ALONG**3)

    middles = spans.mean(axis=1)
    around = np.exp(-0.5 * ((middles - middles[:, None]) / REACH) ** 2)
    around /= around.sum(axis=1, keepdims=True)
    # Long words take longer, but are also accented more often.
    letters = np.array([len(text) for text in texts])
    length = np.log(spans[:, 1] - spans[:, 0] + 0.01) - 0.5 * np.log(letters + 1)
    cues = np.column_stack([length, height, np.log(spread + 0.5), level, emphasis])
    steps = (cues - around @ cues) / [LENGTH_STEP, HEIGHT_STEP, MOVEMENT_STEP, *[LEVEL_STEP] * 2]
    # An accent may be low, above all before a rise. Elsewhere, most low words are unaccented.
    depth_counts = 0.5 + 0.5 * _rises(spans, final - around @ height)
    steps[:, 1] = np.maximum(steps[:, 1], -depth_counts * steps[:, 1])
    return steps.clip(-MOST_STEPS, MOST_STEPS).sum(axis=1)
