"""Applying any extractor to clips, and keeping the frames."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from avf.clip import Clip, Timed, frame_times
from avf.errors import AvfError
from avf.frames import Frames
from avf.parts import Extractor, modalities_in


def as_frames(given: object) -> np.ndarray:
    """(frames, dimensions) of float32. A `ValueError` says what `given` is instead."""
    try:
        values = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ValueError(f"no array of numbers ({error})") from None
    if values.dtype.kind not in "fiub":
        raise ValueError(f"{type(given).__name__}, not an array of real numbers")
    if values.ndim == 3 and len(values) == 1:  # a network's batch of one
        values = values[0]
    if values.ndim not in (1, 2) or not values.size:
        raise ValueError(f"the shape {values.shape}, not (frames, dimensions)")
    with np.errstate(over="ignore"):
        values = values.reshape(len(values), -1).astype(np.float32)
    if not np.isfinite(values).all():
        raise ValueError("NaN or infinite values")
    return values


def fills(frames: int, rate: float, duration: float) -> bool:
    """Whether so many frames at `rate` Hz last `duration` seconds, but for a window's edges."""
    return abs(frames / rate - duration) <= 0.1 + 2 / rate + 0.02 * duration


def _timed(given: object, rate: float | None, clip: Clip) -> Timed:
    values = as_frames(given)
    if rate and not fills(len(values), rate, clip.duration):
        expected = f"about {clip.duration * rate:.0f} frames at {rate:g} Hz"
        raise ValueError(f"the shape {values.shape}, not (frames, dimensions) with {expected}")
    follows_video = clip.times is not None and len(values) == len(clip.times)
    if rate and not (follows_video and clip.sound is None):
        return Timed(frame_times(len(values), rate), values)
    assert clip.times is not None
    if not follows_video:
        raise ValueError(f"the shape {values.shape} for {len(clip.times)} video frames")
    return Timed(clip.times, values)


def _own_frames(extractor: Extractor, clip: Clip) -> Timed:
    """Frames at a rate count from the clip's start: for a picture alone, its first frame."""
    seen, start = clip.only(modalities_in(extractor.modality)), 0.0
    if extractor.rate and seen.sound is None and seen.times is not None:
        start, seen.times = seen.times[0], seen.times - seen.times[0]
    with extractor.blamed(clip.name):
        given = extractor(deepcopy(seen))
    times, values = _timed(given, extractor.rate, seen)
    return Timed(start + times, values)


def extract(extractor: Extractor, clips: Iterable[Clip], **options: object) -> Iterable[Timed]:
    """Each clip's frames, all with the same dimensions."""
    shape = None
    for clip in clips:
        frames = None if extractor.own else extractor(clip, **options)
        try:
            frames = frames or _own_frames(extractor, clip)
            shape = shape or frames.values.shape[1:]
            if frames.values.shape[1:] != shape:
                raise ValueError(f"{frames.values.shape[1]} dimensions, and {shape[0]} before")
        except ValueError as error:
            raise AvfError(f"for {clip.name}, {extractor.function} returned {error}") from None
        yield frames


@dataclass
class Extracted:
    """Many clips' frames in one array."""

    times: np.ndarray
    frames: Frames

    @classmethod
    def of(cls, clips: Iterable[Timed]) -> "Extracted":
        times, values = zip(*clips, strict=True)
        return cls(np.concatenate(times), Frames.of(values))

    def split(self, which: Iterable[int] | None = None) -> list[Timed]:
        """The chosen clips, or all."""
        clips = list(map(Timed, self.frames.like(self.times).split(), self.frames.split()))
        return clips if which is None else [clips[number] for number in which]
