"""The built-in degradations of the picture."""

from dataclasses import replace

import cv2
import numpy as np

from avf.clip import Clip

BURST = 0.15  # seconds over which the chance of losing a frame changes


def offset(clip: Clip, seconds: float, rng: np.random.Generator) -> Clip:
    """The picture lags the sound by `seconds`."""
    assert clip.times is not None
    return replace(clip, times=clip.times + seconds)


def blur(clip: Clip, sigma: float, rng: np.random.Generator) -> Clip:
    """Gaussian, with `sigma` in pixels of the mouth image."""
    assert clip.mouths is not None
    if not sigma:
        return clip
    # As two matrix products, which for a wide blur is many times faster than filtering.
    along_rows = cv2.GaussianBlur(np.eye(clip.mouths.shape[1], dtype=np.float32), (0, 1), sigma)
    blurred = along_rows.T @ clip.mouths.astype(np.float32) @ along_rows
    return replace(clip, mouths=blurred.round().astype(np.uint8))


def shown_frames(times: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """For each frame, the last one that was not lost. A higher `share` loses the same, and more."""
    knots = np.arange(times[0] - BURST * rng.random(), times[-1] + BURST, BURST)
    trouble = np.interp(times, knots, rng.random(len(knots)))
    lost = np.argsort(trouble)[: int(share * len(times) + rng.random())]
    shown = np.arange(len(times))
    shown[lost] = 0  # before the first frame that arrives, the clip's first is on the screen
    return np.maximum.accumulate(shown)


def dropout(clip: Clip, share: float, rng: np.random.Generator) -> Clip:
    """A `share` of the frames is lost in bursts, during which the last frame is held."""
    assert clip.mouths is not None and clip.times is not None and clip.nose is not None
    shown = shown_frames(clip.times, share, rng)
    return replace(clip, mouths=clip.mouths[shown], nose=clip.nose[shown])
