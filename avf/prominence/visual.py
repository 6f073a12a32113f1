"""The words' visual cues."""

import numpy as np

from avf.clip import Clip
from avf.parts import Extractor
from avf.prominence.functionals import describe

VIDEO_RATE = 25


def visual_cues(
    clip: Clip, spans: np.ndarray, extractor: Extractor, *, dct_size: int, contour: int
) -> dict[str, np.ndarray]:
    """Each cue as (words, functionals, dimensions), for (words, 2) `spans` in seconds."""
    table = describe(extractor(clip, dct_size=dct_size), spans, rate=VIDEO_RATE, contour=contour)
    return {"nose": table[..., :2], "mouth": table[..., 2:]}
