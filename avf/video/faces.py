"""Face detection with YuNet.

Landmarks are (5, 2) pixel positions: the eyes, the nose tip and the mouth corners, each pair
from the picture's left to its right.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from avf.errors import AvfError

SEARCH_SIDES = (192, 480, 960)  # small faces need the slower, larger searches
CLOSE_UP_SIDE = 128
CLOSE_UP_EYES = 30  # pixels between the eyes in a close-up


@dataclass
class Face:
    landmarks: np.ndarray
    size: float

    def is_like(self, other: "Face") -> bool:
        distance = np.linalg.norm(self.landmarks[2] - other.landmarks[2])
        return bool(distance < 0.5 * other.size and 0.7 < self.size / other.size < 1.4)


def eye_line(landmarks: np.ndarray) -> complex:
    """From one eye to the other: its length is the face's scale, its angle the tilt."""
    return complex(*(landmarks[1] - landmarks[0]))


class Detector:
    def __init__(self, model: str) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        try:
            # One network per input size, because changing the size reallocates it.
            self._close, self._wide = (
                cv2.FaceDetectorYN.create(model, "", (CLOSE_UP_SIDE, CLOSE_UP_SIDE), 0.6)
                for _ in range(2)
            )
        except cv2.error:
            raise AvfError(f"{model}: not a YuNet face model") from None

    @staticmethod
    def _detect(network: cv2.FaceDetectorYN, grey: np.ndarray) -> np.ndarray:
        found = network.detect(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))[1]
        return np.empty((0, 15)) if found is None else np.asarray(found)

    def search(self, frame: np.ndarray) -> list[Face]:
        """Every face in the frame, the largest first."""
        for side in SEARCH_SIDES:
            scale = min(side / max(frame.shape), 1)
            small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            self._wide.setInputSize((small.shape[1], small.shape[0]))
            found = self._detect(self._wide, small) / scale
            if len(found) or scale == 1:
                break
        faces = [Face(row[4:14].reshape(5, 2), float(np.sqrt(row[2] * row[3]))) for row in found]
        return sorted(faces, key=lambda face: -face.size)

    def close_up(self, frame: np.ndarray, nose: np.ndarray, eyes: float) -> np.ndarray | None:
        """Landmarks of the face around `nose`, seen at one scale whatever the video's size."""
        side = round(CLOSE_UP_SIDE * eyes / CLOSE_UP_EYES)
        patch = cv2.getRectSubPix(frame, (side, side), (float(nose[0]), float(nose[1])))
        patch = cv2.resize(patch, (CLOSE_UP_SIDE, CLOSE_UP_SIDE), interpolation=cv2.INTER_AREA)
        found = self._detect(self._close, patch)[:, 4:14].reshape(-1, 5, 2)
        offsets = (found - (CLOSE_UP_SIDE - 1) / 2) * side / CLOSE_UP_SIDE
        return next((nose + face for face in offsets if np.linalg.norm(face[2]) < eyes), None)
