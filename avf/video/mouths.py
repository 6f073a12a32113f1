"""One utterance's frames in, its mouth track out, under any framing."""

import cv2
import numpy as np

from avf.clip import MouthTrack
from avf.errors import ClipError
from avf.video import MAX_DCT_SIZE, CropSettings
from avf.video.corners import track_corners
from avf.video.faces import Detector
from avf.video.features import lips_of, lowest_dct
from avf.video.regions import Regions, cut_square
from avf.video.tracking import track_face, track_from_landmarks

BLOCK_BYTES = 300e6  # frames held at once


def _bridge(times: np.ndarray, found: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Values for all frames from those of the found ones, along straight lines."""
    if found.all():
        return values
    position = np.interp(times, times[found], np.arange(len(values)))
    share = (position % 1).reshape(-1, *[1] * (values.ndim - 1))
    before, after = values[np.floor(position).astype(int)], values[np.ceil(position).astype(int)]
    return ((1 - share) * before + share * after).astype(values.dtype)


class MouthTracker:
    """Takes frames one by one, and keeps only a block of them in memory."""

    def __init__(
        self,
        crop: CropSettings,
        detector: Detector | None = None,
        landmarks: np.ndarray | None = None,
        landmark_time: float = 0.0,
        *,
        keeps_mouths: bool = False,
    ) -> None:
        self._crop, self._detector, self._keeps_mouths = crop, detector, keeps_mouths
        self._landmarks, self._landmark_time = landmarks, landmark_time
        self._fault: ClipError | None = None
        self._times: list[float] = []
        self._block: list[np.ndarray] = []
        self._mouths: list[np.ndarray] = []
        self._lips: list[np.ndarray] = []
        self._dct: list[np.ndarray] = []
        self._regions: list[Regions] = []

    def add(self, time: float, frame: np.ndarray) -> None:
        """`frame` is a grey image, at `time` seconds from the utterance's start."""
        # Given landmarks anchor the whole utterance, so it cannot be split.
        if len(self._block) * frame.size > BLOCK_BYTES and self._landmarks is None:
            try:
                self._flush()
            except ClipError as error:  # this utterance's fault, not the whole recording's
                self._fault, self._block = error, []
        self._times.append(time)
        self._block.append(frame)

    def _flush(self) -> None:
        frames, times = self._block, np.array(self._times[-len(self._block) :])
        framing, side = self._crop.framing, self._crop.mouth_side
        if framing == "cropped":
            regions = Regions.empty(len(frames))
            regions.match[:] = 1
            mouths = [cv2.resize(f, (side, side), interpolation=cv2.INTER_AREA) for f in frames]
        else:
            if framing == "mouth":
                regions = track_corners(frames, times, self._landmarks)
            elif self._landmarks is not None:
                regions = track_from_landmarks(frames, times, self._landmarks, self._landmark_time)
            else:
                assert self._detector
                regions = track_face(frames, times, self._detector)
            found = np.flatnonzero(regions.match)
            mouths = [
                cut_square(frames[i], regions.centre[i], regions.across[i], side) for i in found
            ]
        if mouths:
            images = np.array(mouths)
            self._dct.append(lowest_dct(images, MAX_DCT_SIZE))
            self._lips.append(lips_of(images))
            if self._keeps_mouths:
                self._mouths.append(images)
        self._regions.append(regions)
        self._block = []

    def finish(self) -> MouthTrack:
        if self._fault:
            raise self._fault
        if not self._block:
            raise ClipError("the video has no frame in the utterance's time")
        self._flush()
        if not self._lips:
            raise ClipError(f"no {self._crop.framing} was found in any frame")
        times = np.array(self._times)
        match = np.concatenate([regions.match for regions in self._regions])
        found = match > 0
        head = np.concatenate([regions.head for regions in self._regions])[found]
        return MouthTrack(
            times,
            _bridge(times, found, np.vstack(self._mouths)) if self._mouths else None,
            _bridge(times, found, np.vstack(self._lips)),
            _bridge(times, found, np.vstack(self._dct)),
            _bridge(times, found, np.c_[head.real, head.imag].astype(np.float32)),
            match.astype(np.float32),
        )
