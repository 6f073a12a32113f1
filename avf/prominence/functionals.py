"""From contours to one feature vector per word. `spans` is (words, 2), in seconds."""

import numpy as np

from avf.clip import Timed

POINTS = 48  # each word is sampled at this many moments, however short it is
ALONG = (np.arange(POINTS) + 0.5) / POINTS


def sample(values: np.ndarray, position: np.ndarray) -> np.ndarray:
    """Linear interpolation between rows, holding the first and last."""
    position = np.clip(position, 0, len(values) - 1)
    low = position.astype(int)
    share = (position - low)[..., None].astype(np.float32)
    return values[low] * (1 - share) + values[np.minimum(low + 1, len(values) - 1)] * share


def moments_of(spans: np.ndarray) -> np.ndarray:
    """(words, `POINTS`) seconds, spread evenly over each word."""
    return spans[:, :1] + np.diff(spans) * ALONG


def cosines(count: int) -> np.ndarray:
    """(count, `POINTS`): they give a word's lowest DCT coefficients."""
    return np.cos(np.pi * np.outer(np.arange(count), ALONG)).astype(np.float32) / POINTS


def _slope(values: np.ndarray) -> np.ndarray:
    return np.gradient(values, axis=0) if len(values) > 1 else np.zeros_like(values)


def describe(frames: Timed, spans: np.ndarray, *, rate: float, contour: int) -> np.ndarray:
    """(words, 15 + contour, dimensions) for (frames, dimensions) values.

    The rows are the five functionals of the mean-normalised values, of their first and of their
    second derivative, then the values' lowest DCT coefficients. Values are first put on a regular
    `rate`, so the recording's frame rate does not matter. The mean is over the spoken part only.
    """
    times, values = frames
    grid = np.arange(spans[0, 0] - 2 / rate, spans[-1, 1] + 3 / rate, 1 / rate)
    regular = sample(values.astype(np.float32), np.interp(grid, times, np.arange(len(times))))
    regular -= regular[2:-2].mean(axis=0)
    slope = _slope(regular)
    words = sample(np.hstack([regular, slope, _slope(slope)]), (moments_of(spans) - grid[0]) * rate)
    high, low = words.max(axis=1), words.min(axis=1)
    summary = np.stack([words.mean(axis=1), high, low, high - low, words.var(axis=1)], axis=1)
    shape = cosines(contour) @ words[..., : values.shape[1]]
    return np.concatenate([*np.split(summary, 3, axis=2), shape], axis=1)


def durations(spans: np.ndarray) -> np.ndarray:
    """(words, 3, 1): the word and the gaps before and after it, over the mean word length.

    The silence around the utterance is the recording's, not the speaker's, so it counts as 0.
    """
    lengths, gaps = spans[:, 1] - spans[:, 0], np.maximum(spans[1:, 0] - spans[:-1, 1], 0)
    table = np.c_[lengths, np.r_[0, gaps], np.r_[gaps, 0]] / lengths.mean()
    return table[..., None].astype(np.float32)


def with_context(features: np.ndarray, word_index: np.ndarray) -> np.ndarray:
    """Each word between its neighbours, flattened. Beyond the utterance's edge there are zeros."""
    flat = features.reshape(len(features), -1)
    has_previous = (word_index > 0)[:, None]
    following = np.roll(flat * has_previous, -1, axis=0)
    return np.hstack([np.roll(flat, 1, axis=0) * has_previous, flat, following])


def scale_to_range(features: np.ndarray, limits: np.ndarray | None = None) -> np.ndarray:
    """Each column's own range, or its (2, columns) `limits`, to [-1, 1]; a constant one to 0."""
    low, high = (features.min(axis=0), features.max(axis=0)) if limits is None else limits
    return (2 * features - (high + low)) / np.where(high - low > 1e-6, high - low, np.inf)
