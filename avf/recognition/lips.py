"""Lip images, or any frame-level features, as a token's frames at the audio's rate."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from avf.clip import Timed, frame_times
from avf.frames import Frames
from avf.projections import principal_components
from avf.video.brightness import balance_brightness

PCA_FRAMES = 12_000
FEW_FRAMES = 50


def _vectors(frames: np.ndarray) -> np.ndarray:
    """Images (frames, height, width) are balanced and flattened; vectors stay as they are."""
    return balance_brightness(frames).reshape(len(frames), -1) if frames.ndim == 3 else frames


def sample_of(tokens: Sequence[Timed]) -> Sequence[Timed]:
    return tokens[:: sum(len(times) for times, _ in tokens) // PCA_FRAMES + 1]


def fit_components(tokens: Sequence[Timed], count: int) -> np.ndarray:
    """(pixels or dimensions, count) principal axes of the frames, each less its token's mean."""
    centred = Frames.of([_vectors(frames) for _, frames in sample_of(tokens)]).centred()
    return principal_components(centred.data, count).astype(np.float32)


def on_components(tokens: Iterable[Timed], components: np.ndarray) -> list[Timed]:
    return [Timed(times, _vectors(frames) @ components) for times, frames in tokens]


def project(
    tokens: Sequence[Timed], lengths: Sequence[int], components: Iterable[np.ndarray]
) -> Frames:
    """Each token on its own `components`, at the audio's rate."""
    projected = []
    for (times, frames), length, axes in zip(tokens, lengths, components, strict=False):
        projected.append(at_audio_rate(times, _vectors(frames) @ axes, length))
    return Frames.of(projected)


def _spline(times: np.ndarray, values: np.ndarray, length: int) -> np.ndarray:
    from scipy.interpolate import CubicSpline  # slow to import, and most scoring needs none

    wanted = np.clip(frame_times(length), times[0], times[-1])
    frames = CubicSpline(times, values, bc_type="natural")(wanted)
    return (frames - frames.mean(axis=0)).astype(np.float32)


@lru_cache(maxsize=4096)
def _spline_matrix(times: tuple[float, ...], length: int) -> np.ndarray:
    return _spline(np.array(times), np.eye(len(times)), length)


def at_audio_rate(times: np.ndarray, values: np.ndarray, length: int) -> np.ndarray:
    """`length` frames by cubic splines, less their mean. The ends are held, not extrapolated."""
    if len(times) == 1:
        return np.zeros((length, values.shape[1]), np.float32)
    if len(times) > FEW_FRAMES:
        return _spline(times, values, length)
    # A spline is linear in its values, and many tokens have the same times.
    return _spline_matrix(tuple(times.round(9).tolist()), length) @ values.astype(np.float32)
