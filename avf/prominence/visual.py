"""The words' visual features, from an utterance's mouth track."""

from collections.abc import Mapping

import numpy as np

from avf.prominence.functionals import describe

VIDEO_RATE = 25


def visual_features(
    track: Mapping[str, np.ndarray], spans: np.ndarray, *, dct_size: int, contour: int
) -> dict[str, np.ndarray]:
    values = np.hstack([track["nose"], track["dct"][:, :dct_size]])
    table = describe(track["times"], values, spans, rate=VIDEO_RATE, contour=contour)
    return {"nose": table[..., :2], "mouth": table[..., 2:]}
