"""The extractors of the picture. Images are (frames, height, width) uint8."""

from functools import cache

import cv2
import numpy as np

from avf.clip import Clip, Timed
from avf.video import MAX_DCT_SIZE

LIP_SIDE = 32


def lips_of(mouths: np.ndarray) -> np.ndarray:
    """(frames, 32, 32) uint8."""
    size = (LIP_SIDE, LIP_SIDE)
    return np.array([cv2.resize(mouth, size, interpolation=cv2.INTER_AREA) for mouth in mouths])


@cache
def _dct_basis(side: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    pairs = sorted(np.ndindex(count, count), key=lambda p: (p[0] ** 2 + p[1] ** 2, p))[:count]
    basis = np.cos(np.pi * np.outer(np.arange(np.max(pairs) + 1), np.arange(side) + 0.5) / side)
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    return basis.astype(np.float32), np.array(pairs).T


def lowest_dct(images: np.ndarray, count: int) -> np.ndarray:
    """(images, count) coefficients of the orthonormal 2-D DCT, by rising spatial frequency."""
    basis, (rows, columns) = _dct_basis(images.shape[-1], count)
    return (basis @ images.astype(np.float32) @ basis.T)[:, rows, columns]


def lip_frames(clip: Clip) -> Timed:
    """(frames, 32, 32) grey lip images."""
    assert clip.times is not None
    if clip.lips is not None:
        return Timed(clip.times, clip.lips)
    assert clip.mouths is not None
    return Timed(clip.times, lips_of(clip.mouths))


def face_frames(clip: Clip, *, dct_size: int) -> Timed:
    """(frames, 2 + dct_size): the nose's x and y, then the mouth's lowest DCT coefficients."""
    assert clip.times is not None and clip.nose is not None
    dct = clip.dct
    if dct is None:
        assert clip.mouths is not None
        dct = lowest_dct(clip.mouths, MAX_DCT_SIZE)
    return Timed(clip.times, np.hstack([clip.nose, dct[:, :dct_size]]))
