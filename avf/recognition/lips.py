"""Lip images, or any frame-level features, as a token's frames at the audio's rate."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from avf.clip import Timed, frame_times
from avf.frames import Frames
from avf.projections import principal_components
from avf.video.brightness import balance_brightness

PCA_FRAMES = 12_000


def _vectors(frames: np.ndarray) -> np.ndarray:
    """Images (frames, height, width) are balanced and flattened; vectors stay as they are."""
    return balance_brightness(frames).reshape(len(frames), -1) if frames.ndim == 3 else frames


def fit_components(tokens: Sequence[Timed], count: int) -> np.ndarray:
    """(pixels or dimensions, count) principal axes of the frames, each less its token's mean."""
    sample = tokens[:: sum(len(times) for times, _ in tokens) // PCA_FRAMES + 1]
    centred = Frames.of([_vectors(frames) for _, frames in sample]).centred()
    return principal_components(centred.data, count).astype(np.float32)


def project(
    tokens: Sequence[Timed], lengths: Sequence[int], components: Iterable[np.ndarray]
) -> Frames:
    """Each token on its own `components`, at the audio's rate."""
    projected = []
    for (times, frames), length, axes in zip(tokens, lengths, components, strict=False):
        projected.append(at_audio_rate(times, _vectors(frames) @ axes, length))
    return Frames.of(projected)


def at_audio_rate(times: np.ndarray, values: np.ndarray, length: int) -> np.ndarray:
    """`length` frames by cubic splines, less their mean. The ends are held, not extrapolated."""
    if len(times) == 1:
        return np.zeros((length, values.shape[1]), np.float32)
    wanted = np.clip(frame_times(length), times[0], times[-1])
    frames = CubicSpline(times, values, bc_type="natural")(wanted)
    return (frames - frames.mean(axis=0)).astype(np.float32)
