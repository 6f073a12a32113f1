"""The user's frame-level features: one `.npy` per row, from the utterance's start."""

import numpy as np

from avf.clip import Clip, Timed, frame_times
from avf.errors import AvfError


def read_features(path: str, rate: float) -> Timed:
    """(frames, dimensions) values at `rate` Hz."""
    try:
        with open(path, "rb") as file:
            values = np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, EOFError):
        raise AvfError(f"{path}: not an .npy array of numbers") from None
    if values.ndim == 3 and len(values) == 1:  # a network's batch of one
        values = values[0]
    if values.ndim not in (1, 2) or not values.size or values.dtype.kind not in "fiub":
        raise AvfError(f"{path}: expected numbers as (frames, dimensions), not {values.shape}")
    if not np.isfinite(values).all():
        raise AvfError(f"{path}: holds NaN or infinite values")
    return Timed(frame_times(len(values), rate), values.reshape(len(values), -1).astype("f4"))


def stored_frames(clip: Clip) -> Timed:
    assert clip.stored
    return clip.stored
