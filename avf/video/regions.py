"""Where the mouth is in each frame, and cutting it out. Points are complex: x + iy."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from avf.video.brightness import balance_brightness

AXIS_SIDE = 100  # pixels of the image in which the symmetry axis is sought


@dataclass
class Regions:
    """Per frame. `across` runs along the square's top edge, so it holds both size and tilt.

    `head` is the nose position in eye distances. `match` is the tracker's confidence, and 0
    marks a frame in which nothing was found.
    """

    centre: np.ndarray
    across: np.ndarray
    head: np.ndarray
    match: np.ndarray

    @classmethod
    def empty(cls, frames: int) -> "Regions":
        centre, across, head = np.zeros((3, frames), complex)
        return cls(centre, across, head, np.zeros(frames))


def cut_square(frame: np.ndarray, centre: complex, across: complex, side: int) -> np.ndarray:
    """A (side, side) image; `centre` and `across` are as in `Regions`."""
    step = across / side
    corner = centre - step * (1 + 1j) * (side - 1) / 2
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def peak_offset(before: float, peak: float, after: float) -> float:
    """Where a parabola through three neighbours peaks, relative to the middle one."""
    curvature = before - 2 * peak + after
    return 0.5 * (before - after) / curvature if curvature < 0 else 0.0


def symmetry_axis(image: np.ndarray) -> float:
    """Columns from the middle to where the image is most like its mirror image."""
    height, width = image.shape
    half, reach = width // 3, width // 8
    detail = balance_brightness(image)[height // 4 : -height // 4]
    patches = sliding_window_view(detail, 2 * half, axis=1).swapaxes(0, 1)
    first = width // 2 - reach - half
    patches = balance_brightness(np.ascontiguousarray(patches[first : first + 2 * reach + 1]))
    likeness = (patches * patches[..., ::-1]).mean(axis=(1, 2)).tolist()
    best = int(np.argmax(likeness))
    if best in (0, 2 * reach):  # no axis near the landmarks: trust those
        return 0.0
    return best - reach + peak_offset(*likeness[best - 1 : best + 2])


def smooth_over_time(
    times: np.ndarray, known_times: np.ndarray, values: Sequence[complex], reach: float
) -> np.ndarray:
    """At `times`, the median of the values within `reach` seconds, joined by straight lines."""
    points = np.array([(value.real, value.imag) for value in values])
    knots = known_times[:: max(len(known_times) // (2 + int(4 * np.ptp(known_times))), 1)]
    medians = [complex(*np.median(points[abs(known_times - t) <= reach], axis=0)) for t in knots]
    return np.interp(times, knots, medians)
