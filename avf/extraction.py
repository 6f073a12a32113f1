"""Applying any extractor to clips, and keeping the frames."""

from collections.abc import Iterable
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
    if rate is None:
        assert clip.times is not None
        if len(values) != len(clip.times):
            raise ValueError(f"the shape {values.shape} for {len(clip.times)} video frames")
        return Timed(clip.times, values)
    if not fills(len(values), rate, clip.duration):
        expected = f"about {clip.duration * rate:.0f} frames at {rate:g} Hz"
        raise ValueError(f"the shape {values.shape}, not (frames, dimensions) with {expected}")
    return Timed(frame_times(len(values), rate), values)


def extract(extractor: Extractor, clips: Iterable[Clip], **options: object) -> Iterable[Timed]:
    """Each clip's frames, all with the same dimensions."""
    shape = None
    for clip in clips:
        seen = clip.copy_of(modalities_in(extractor.modality)) if extractor.own else clip
        with extractor.blamed(clip.name):
            given = extractor(seen, **options)
        try:
            is_timed = isinstance(given, Timed) and not extractor.own
            frames = given if is_timed else _timed(given, extractor.rate, clip)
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
