"""Framing `mouth`: find the mouth corners in a picture of the lower face by thresholding."""

from collections.abc import Sequence

import cv2
import numpy as np

from avf.video.brightness import balance_brightness
from avf.video.regions import Regions, smooth_over_time

WORK_WIDTH = 128
MOUTH_SQUARE = 1.6  # in mouth widths
DARK_SHARE = 0.35  # of the way from the skin's level to the darkest one


def find_corners(frame: np.ndarray) -> tuple[complex, complex] | None:
    """The ends of the dark line between the lips: the widest dark patch clear of the edges."""
    scale = WORK_WIDTH / frame.shape[1]
    small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if small.std() < 2:
        return None
    image = cv2.GaussianBlur(balance_brightness(small), (0, 0), 1)
    # Darkness relative to the skin above and below, so a shaded cheek or the background is none.
    darkness = cv2.morphologyEx(image, cv2.MORPH_BLACKHAT, np.ones((WORK_WIDTH // 4 + 1, 1), "u1"))
    height, width = image.shape
    middle = darkness[height // 5 : -height // 5, width // 4 : -width // 4]
    dark = (darkness > DARK_SHARE * middle.max()).astype(np.uint8)
    dark = cv2.morphologyEx(dark, cv2.MORPH_CLOSE, np.ones((3, 5), np.uint8))
    _, patches, boxes, centres = cv2.connectedComponentsWithStats(dark)
    left, _, wide, tall, _ = boxes.T
    plausible = (left > 0) & (left + wide < width) & (wide > tall) & (wide > width / 8)
    off_centre = np.hypot(*((centres - (width / 2, height / 2)) / (width, height)).T)
    merit = plausible * wide * np.exp(-((off_centre / 0.25) ** 2))  # the chin casts a line too
    if not merit[1:].any():
        return None
    rows, columns = np.nonzero(patches == 1 + merit[1:].argmax())
    ends = [complex(x, rows[abs(columns - x) <= 1].mean()) for x in (columns.min(), columns.max())]
    return (ends[0] + 0.5 + 0.5j) / scale, (ends[1] + 0.5 + 0.5j) / scale


def track_corners(
    frames: Sequence[np.ndarray], times: np.ndarray, given: np.ndarray | None = None
) -> Regions:
    """Regions normalised for rotation and scale, from found corners or the two `given` ones."""
    regions = Regions.empty(len(frames))
    corners = [
        find_corners(frame) if given is None else (complex(*given[0]), complex(*given[1]))
        for frame in frames
    ]
    found = {index: pair for index, pair in enumerate(corners) if pair}
    if found:
        # Smoothed over more than a word, so that the lips' own movement stays in the picture.
        seen = times[list(found)]
        lines = [right - left for left, right in found.values()]
        middles = [(left + right) / 2 for left, right in found.values()]
        regions.across = MOUTH_SQUARE * smooth_over_time(times, seen, lines, 4.0)
        regions.centre = smooth_over_time(times, seen, middles, 1.0)
        # Where the corners were missed but the picture is there, the smoothed square still fits.
        contrast = np.array([frame[::4, ::4].std() for frame in frames])
        regions.match[contrast > 0.5 * np.median(contrast[list(found)])] = 0.5
        regions.match[list(found)] = 1
    return regions
