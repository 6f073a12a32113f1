"""The extractors of the picture."""

import numpy as np

from avf.clip import Clip, Timed


def lip_frames(clip: Clip) -> Timed:
    """(frames, 32, 32) grey lip images."""
    assert clip.track
    return Timed(clip.track.times, clip.track.lips)


def face_frames(clip: Clip, *, dct_size: int) -> Timed:
    """(frames, 2 + dct_size): the nose's x and y, then the mouth's lowest DCT coefficients."""
    assert clip.track
    return Timed(clip.track.times, np.hstack([clip.track.nose, clip.track.dct[:, :dct_size]]))
