"""Decoding utterances' pictures, and tracking the mouth in them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from avf.corpus.decoded import Fault, Tracked
from avf.corpus.listings import PictureSpan
from avf.corpus.media import read_frames
from avf.corpus.repeats import sketch
from avf.errors import ClipError
from avf.video import CropSettings
from avf.video.faces import Detector
from avf.video.mouths import MouthTracker

ROUNDING = 1e-6  # seconds


def _finished(span: PictureSpan, tracker: MouthTracker, damaged: list[float]) -> Tracked | Fault:
    try:
        track = tracker.finish()
        count = sum(span.start <= time < span.end for time in damaged)
        if count > max(2, 0.05 * len(track.times)):
            raise ClipError(f"corrupt: {count} of {len(track.times)} frames are damaged")
    except ClipError as error:
        return Fault(f"{span.file.name}: {error}")
    movement = np.diff(track.lips.astype(np.float32), axis=0)
    return Tracked(track, sketch(movement))


def _track_file(
    spans: list[PictureSpan], crop: CropSettings, detector: Detector | None, keeps_mouths: bool
) -> Iterator[tuple[str, Tracked | Fault]]:
    """Decode once, feeding each frame to the utterances that it falls in."""
    waiting = sorted(spans, key=lambda span: (span.start, span.end), reverse=True)
    active: list[tuple[PictureSpan, MouthTracker]] = []
    damaged: list[float] = []

    def begin_next() -> None:
        span = waiting.pop()
        landmarks = np.reshape(span.landmarks, (-1, 2)) if span.landmarks else None
        tracker = MouthTracker(
            crop, detector, landmarks, span.landmark_time, keeps_mouths=keeps_mouths
        )
        active.append((span, tracker))

    try:
        last_end = max(span.end for span in spans)
        for time, frame in read_frames(spans[0].file.path, last_end, damaged):
            while waiting and waiting[-1].start <= time + ROUNDING:
                begin_next()
            for span, tracker in list(active):
                if time < span.end - ROUNDING:
                    tracker.add(time - span.start, frame)
                else:
                    active.remove((span, tracker))
                    yield span.id, _finished(span, tracker, damaged)
    except ClipError as error:
        for span in waiting + [span for span, _ in active]:
            yield span.id, Fault(str(error))
        return
    while waiting:
        begin_next()
    for span, tracker in active:
        yield span.id, _finished(span, tracker, damaged)


def track_mouths(
    spans: Iterable[PictureSpan],
    crop: CropSettings,
    detector: Detector | None,
    *,
    keeps_mouths: bool = False,
) -> Iterator[tuple[str, Tracked | Fault]]:
    """Each span's id and mouth track. Faces without landmarks need the `detector`."""
    by_file = defaultdict(list)
    for span in spans:
        by_file[span.file].append(span)
    for file, its_spans in by_file.items():
        with file.unchanged():
            yield from _track_file(its_spans, crop, detector, keeps_mouths)
