"""Framing `face`: detect now and then, and follow the nose by template correlation between."""

from collections.abc import Sequence

import cv2
import numpy as np

from avf.errors import ClipError
from avf.video.faces import Detector, Face, eye_line
from avf.video.regions import (
    AXIS_SIDE,
    Regions,
    cut_square,
    peak_offset,
    smooth_over_time,
    symmetry_axis,
)

WEAK_MATCH = 0.6
DETECT_EVERY = 0.4  # seconds
RETRY_EVERY = 0.15  # seconds between searches while there is no face
LIKE_SIZE = 0.8
MOUTH_SQUARE = 1.3  # in eye distances
Followed = dict[int, tuple[complex, float]]  # frame → nose position, match


class _Nose:
    """The bridge and tip of the nose, which speech does not move."""

    def __init__(self, frame: np.ndarray, landmarks: np.ndarray) -> None:
        eyes = abs(eye_line(landmarks))
        self.tip = complex(*landmarks[2])
        self.start = complex(*np.round(landmarks[2] + 0.3 * (landmarks[:2].mean(0) - landmarks[2])))
        self.half = max(round(0.4 * eyes), 3)
        self.reach = max(round(0.2 * eyes), 3)
        self.template = self._patch(frame, self.start, self.half)

    @staticmethod
    def _patch(frame: np.ndarray, centre: complex, half: int) -> np.ndarray:
        return cv2.getRectSubPix(frame, (2 * half + 1,) * 2, (centre.real, centre.imag))

    def find(self, frame: np.ndarray, near: complex, reach: int) -> tuple[complex, float]:
        """The best place within `reach` pixels, and its correlation; 0 at the edge."""
        near = complex(round(near.real), round(near.imag))
        window = self._patch(frame, near, self.half + reach)
        match = cv2.matchTemplate(window, self.template, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(match)
        if not (0 < x < 2 * reach and 0 < y < 2 * reach):
            return near, 0.0
        fine = complex(
            peak_offset(*match[y, x - 1 : x + 2].tolist()),
            peak_offset(*match[y - 1 : y + 2, x].tolist()),
        )
        return near + complex(x - reach, y - reach) + fine, best

    def follow(
        self, frames: Sequence[np.ndarray], anchor: int, free: np.ndarray, *, persist: bool
    ) -> Followed:
        """Go both ways from the anchor, until the match weakens or, with `persist`, to the ends."""
        followed = {anchor: (self.tip, 1.0)}
        for indices in (range(anchor + 1, len(frames)), range(anchor - 1, -1, -1)):
            near = self.start
            for index in indices:
                if not free[index]:
                    break
                position, match = self.find(frames[index], near, self.reach)
                if match < WEAK_MATCH:
                    reach = max(frames[index].shape) // 2 if persist else 3 * self.reach
                    position, match = self.find(frames[index], near, reach)
                    match *= match > WEAK_MATCH + 0.1  # a wider search finds more lookalikes
                if match >= WEAK_MATCH:
                    near, followed[index] = position, (position - self.start + self.tip, match)
                elif not persist:
                    break
        return dict(sorted(followed.items()))


def _place_mouth(
    regions: Regions,
    frames: Sequence[np.ndarray],
    times: np.ndarray,
    followed: Followed,
    detections: dict[int, np.ndarray],
) -> None:
    """Fill in one unbroken shot. Detections jitter, so only their running medians count."""
    shot = np.array(list(followed))
    nose = np.array([position for position, _ in followed.values()])
    seen = times[list(detections)]
    eyes = smooth_over_time(times[shot], seen, [eye_line(d) for d in detections.values()], 2.0)
    to_mouth = [
        (complex(*landmarks[3:].mean(0)) - followed[index][0]) / eye_line(landmarks)
        for index, landmarks in detections.items()
    ]
    centre = nose + eyes * smooth_over_time(times[shot], seen, to_mouth, 4.0)
    across = MOUTH_SQUARE * eyes
    sample = range(0, len(shot), max(len(shot) // 12, 1))
    squares = [cut_square(frames[shot[i]], centre[i], across[i], AXIS_SIDE) for i in sample]
    typical = np.mean(squares, axis=0)
    regions.centre[shot] = centre + across * symmetry_axis(typical) / AXIS_SIDE
    regions.across[shot] = across
    regions.head[shot] = (nose - nose.mean()) / np.median(abs(eyes))
    regions.match[shot] = [match for _, match in followed.values()]


def track_from_landmarks(
    frames: Sequence[np.ndarray], times: np.ndarray, landmarks: np.ndarray, at: float
) -> Regions:
    """Follow a face that was marked in the frame nearest to the time `at`."""
    regions, anchor = Regions.empty(len(frames)), int(abs(times - at).argmin())
    nose = _Nose(frames[anchor], landmarks)
    if nose.template.std() > 0.5:  # a blank patch matches everything
        followed = nose.follow(frames, anchor, regions.match == 0, persist=True)
        _place_mouth(regions, frames, times, followed, {anchor: landmarks})
    return regions


def _bystanders(survey: Sequence[list[Face]]) -> list[Face]:
    with_faces = [faces for faces in survey if faces]
    rivals = [f for f in with_faces if len(f) > 1 and f[1].size > LIKE_SIZE * f[0].size]
    if 2 * len(rivals) > len(with_faces):
        raise ClipError("two faces of like size; crop the video or give landmarks for the speaker")
    return [f for faces in with_faces for f in faces[1:] if f.size <= LIKE_SIZE * faces[0].size]


def track_face(frames: Sequence[np.ndarray], times: np.ndarray, detector: Detector) -> Regions:
    """Follow the largest face. Each loss of the nose, as at a camera cut, starts a new shot."""
    count = len(frames)
    regions = Regions.empty(count)
    survey = {i: detector.search(frames[i]) for i in (count // 2, count // 6, 5 * count // 6)}
    bystanders = _bystanders(list(survey.values()))
    searched_at = -np.inf
    for anchor in [*survey, *range(count)]:
        if regions.match[anchor]:
            continue
        if anchor not in survey:
            if times[anchor] < searched_at + RETRY_EVERY:
                continue
            searched_at = times[anchor]
        faces = survey[anchor] if anchor in survey else detector.search(frames[anchor])
        face = next((f for f in faces if not any(map(f.is_like, bystanders))), None)
        if face is None:
            continue
        searched_at = -np.inf
        first = detector.close_up(frames[anchor], face.landmarks[2], 0.4 * face.size)
        first = face.landmarks if first is None else first
        followed = _Nose(frames[anchor], first).follow(
            frames, anchor, regions.match == 0, persist=False
        )
        detections, due = {anchor: first}, -np.inf
        for index, (nose, _) in followed.items():
            if times[index] >= due:
                due = times[index] + DETECT_EVERY - 1e-3
                point = np.array([nose.real, nose.imag])
                landmarks = detector.close_up(frames[index], point, 0.4 * face.size)
                if landmarks is not None:
                    detections[index] = landmarks
        _place_mouth(regions, frames, times, followed, dict(sorted(detections.items())))
    return regions
