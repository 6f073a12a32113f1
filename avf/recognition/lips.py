"""Lip images, or any frame-level features, as a token's frames at the audio's rate."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from avf.audio import FRAME_RATE
from avf.frames import Frames
from avf.projections import principal_components

PCA_FRAMES = 12_000
Timed = tuple[np.ndarray, np.ndarray]  # seconds from the token's start, and a frame for each


def fit_components(tokens: Sequence[np.ndarray], count: int) -> np.ndarray:
    """Principal components of (frames, dimensions) arrays, each less its own mean."""
    return principal_components(Frames.of(tokens).centred().data, count).astype(np.float32)


def pca_sample(tokens: Sequence[Timed]) -> Sequence[Timed]:
    return tokens[:: sum(len(times) for times, _ in tokens) // PCA_FRAMES + 1]


def at_audio_rate(times: np.ndarray, values: np.ndarray, length: int) -> np.ndarray:
    """`length` frames by cubic splines, less their mean. The ends are held, not extrapolated."""
    if len(times) == 1:
        return np.zeros((length, values.shape[1]), np.float32)
    wanted = np.clip((np.arange(length) + 0.5) / FRAME_RATE, times[0], times[-1])
    frames = CubicSpline(times, values, bc_type="natural")(wanted)
    return (frames - frames.mean(axis=0)).astype(np.float32)
