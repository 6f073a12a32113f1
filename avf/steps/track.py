"""One speaker's mouth tracks: a record per utterance, with its track or its fault."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from avf import archive
from avf.corpus.media import read_frames
from avf.corpus.repeats import sketch
from avf.errors import ClipError
from avf.video.faces import Detector
from avf.video.mouths import MouthTracker

Record = tuple[str, dict[str, Any]]


def _track_file(
    clips: list[dict[str, Any]], framing: str, detector: Detector | None
) -> Iterator[Record]:
    """Decode once, feeding each frame to the utterances that it falls in."""
    waiting = sorted(clips, key=lambda clip: clip["span"], reverse=True)
    active: list[tuple[dict[str, Any], MouthTracker]] = []
    damaged: list[float] = []

    def begin() -> None:
        clip = waiting.pop()
        landmarks = clip["landmarks"] and np.reshape(clip["landmarks"], (-1, 2))
        active.append((clip, MouthTracker(framing, detector, landmarks, clip["landmark_time"])))

    def finish(clip: dict[str, Any], tracker: MouthTracker) -> Record:
        try:
            found = tracker.finish()
            count = sum(clip["span"][0] <= time < clip["span"][1] for time in damaged)
            if count > max(2, 0.05 * len(found.times)):
                raise ClipError(f"corrupt: {count} of {len(found.times)} frames are damaged")
            movement = np.diff(found.lips.astype(np.float32), axis=0)
            return clip["id"], vars(found) | {"sketch": sketch(movement)}
        except ClipError as error:
            return clip["id"], {"fault": f"{Path(clip['file']).name}: {error}"}

    try:
        for time, frame in read_frames(
            clips[0]["file"], max(clip["span"][1] for clip in clips), damaged
        ):
            while waiting and waiting[-1]["span"][0] <= time + 1e-6:
                begin()
            for clip, tracker in list(active):
                if time < clip["span"][1] - 1e-6:
                    tracker.add(time - clip["span"][0], frame)
                else:
                    active.remove((clip, tracker))
                    yield finish(clip, tracker)
    except ClipError as error:
        unfinished = waiting + [clip for clip, _ in active]
        yield from ((clip["id"], {"fault": str(error)}) for clip in unfinished)
        return
    while waiting:
        begin()
    yield from (finish(*pair) for pair in active)


def track(clips: list[dict[str, Any]], framing: str, face_model: str | None) -> Iterator[Record]:
    detector = Detector(face_model) if face_model else None
    by_file = defaultdict(list)
    for clip in clips:
        by_file[clip["file"]].append(clip)
    for own in by_file.values():
        yield from _track_file(own, framing, detector)


def run(output: Path, clips: list[dict[str, Any]], framing: str, face_model: str | None) -> None:
    archive.save(output, track(clips, framing, face_model))
