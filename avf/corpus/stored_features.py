"""The user's frame-level features: one `.npy` per row, from the utterance's start."""

import numpy as np

from avf.clip import Clip, Timed, frame_times
from avf.errors import AvfError
from avf.extraction import as_frames


def read_features(path: str, rate: float) -> Timed:
    """(frames, dimensions) values at `rate` Hz."""
    try:
        with open(path, "rb") as file:
            values = np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, EOFError):
        raise AvfError(f"{path}: not an .npy array of numbers") from None
    try:
        frames = as_frames(values)
    except ValueError as error:
        raise AvfError(f"{path}: holds {error}") from None
    return Timed(frame_times(len(frames), rate), frames)


def stored_frames(clip: Clip) -> Timed:
    assert clip.stored
    return clip.stored
