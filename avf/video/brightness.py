"""Evening out the lighting of mouth images."""

import numpy as np


def balance_brightness(images: np.ndarray) -> np.ndarray:
    """Remove each image's left-to-right ramp, then give it mean 0 and variance 1."""
    images = images.astype(np.float32)
    ramp = np.linspace(-1, 1, images.shape[-1], dtype=np.float32)
    columns = images.mean(axis=-2, keepdims=True)
    slope = (columns @ ramp)[..., None] / (ramp @ ramp)
    images -= columns.mean(axis=-1, keepdims=True) + slope * ramp
    return images / (np.sqrt(np.square(images).mean(axis=(-2, -1), keepdims=True)) + 1e-3)
