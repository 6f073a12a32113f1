"""Decoding on one clock: seconds since the file's start, as its timestamps give them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from avf.corpus import LONGEST_SIDE
from avf.errors import ClipError
from avf.files import file_digest
from avf.rates import RATE

MISSING_TAIL = 0.25  # seconds that a stream may fall short of its header
# Before version 19, which needs Python 3.12, PyAV refuses a file whose tags are not UTF-8.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__[:2]) < 19 else {}
Span = tuple[float, float]


@dataclass
class MediaInfo:
    """What the header says. Zero stands for a missing stream."""

    duration: float
    rate: int = 0
    channels: int = 0
    width: int = 0
    height: int = 0


@contextmanager
def _opened(path: str) -> Iterator[InputContainer]:
    name = Path(path).name
    try:
        # Local files only: a playlist must not make FFmpeg open an address.
        options = {"protocol_whitelist": "file"}
        with av.open(str(Path(path).absolute()), options=options, **ANY_TAGS) as file:
            for stream in (*file.streams.video, *file.streams.audio):
                if stream.codec_context is None:
                    raise ClipError(f"{name} uses a codec that cannot be decoded")
                stream.codec_context.thread_count = 1
            yield file
    except MemoryError:
        raise
    except (av.FFmpegError, OSError) as error:
        file_digest(Path(path))  # raises if the disk is at fault: that must not be remembered
        raise ClipError(f"{name} is corrupt or not a media file: {error.strerror}") from None


def _picture(file: InputContainer) -> av.VideoStream | None:
    cover_art = av.stream.Disposition.attached_pic
    return next((s for s in file.streams.video if not s.disposition & cover_art), None)


def _origin(file: InputContainer) -> float:
    return (file.start_time or 0) / av.time_base


def _require_whole(file: InputContainer, stream: av.stream.Stream, reached: float) -> None:
    promised = (file.duration or 0) / av.time_base - 1  # streams of one file may differ a little
    if stream.duration and stream.time_base:
        promised = float(((stream.start_time or 0) + stream.duration) * stream.time_base)
        promised -= _origin(file)
    # An MP3 without a length tag has only an estimate for its duration.
    if reached < promised - MISSING_TAIL and file.format.name not in ("mp3", "aac"):
        raise ClipError(
            f"{Path(file.name).name} is truncated: {reached:.2f} of {promised:.2f} s can be read"
        )


def probe(path: str) -> MediaInfo:
    with _opened(path) as file:
        info = MediaInfo((file.duration or 0) / av.time_base)
        if file.streams.audio:
            info.rate, info.channels = file.streams.audio[0].rate, file.streams.audio[0].channels
        if picture := _picture(file):
            info.width, info.height = picture.width, picture.height
        # Browsers record WebM without a length, and that of bare MP3 and AAC is a guess.
        if not info.duration or file.format.name in ("mp3", "aac"):
            ends = [((p.pts or 0) + (p.duration or 0)) * (p.time_base or 0) for p in file.demux()]
            info.duration = float(max(ends, default=0)) - _origin(file)
        if info.duration <= 0 or not (info.rate or info.width):
            raise ClipError(f"{Path(path).name} is empty or corrupt")
        if file.format.name == "wav":
            with open(path, "rb") as raw:
                promised = int.from_bytes(raw.read(8)[4:], "little")
            # Programs that write to a pipe put a huge number in place of the size.
            if Path(path).stat().st_size + 64 < promised < 0x7FFF0000:
                raise ClipError(f"{Path(path).name} is truncated")
    return info


def is_damaged(path: str) -> bool:
    """Whether the data breaks off, for formats whose header does not promise a length."""
    try:
        with _opened(path) as file:
            packets = file.demux(*file.streams.video, *file.streams.audio)
            return any(getattr(part, "is_corrupt", 0) for p in packets for part in (p, *p.decode()))
    except ClipError:
        return True


def _sound_chunks(file: InputContainer, channel: int | None) -> Iterator[tuple[int, np.ndarray]]:
    """Mono chunks, each with the index of its first sample."""
    stream = file.streams.audio[0]
    rate, origin, position = stream.rate, _origin(file), None
    to_float = av.AudioResampler(format="fltp")
    for frame in file.decode(stream):
        if frame.rate != rate:
            raise ClipError(f"{Path(file.name).name} changes its sample rate midway")
        stamped = (position or 0) if frame.time is None else round((frame.time - origin) * rate)
        # Timestamps are coarser than samples, so only a real gap moves the position.
        if position is None or abs(stamped - position) > 0.02 * rate:
            position = stamped
        for converted in to_float.resample(frame):
            planes = converted.to_ndarray()
            yield position, planes[channel - 1] if channel else planes.sum(0) / len(planes)
            position += converted.samples
    _require_whole(file, stream, (position or 0) / rate)


def read_sound(
    path: str, spans: Sequence[Span], channel: int | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """Decode once and yield (span index, samples at `RATE` without DC) as each span ends.

    Parts of a span that the sound track does not cover are silence.
    """
    with _opened(path) as file:
        if not file.streams.audio:
            raise ClipError(f"{Path(path).name} has no sound")
        rate = file.streams.audio[0].rate
        edges = [(round(start * rate), round(end * rate)) for start, end in spans]
        waiting = sorted(range(len(spans)), key=lambda i: edges[i], reverse=True)
        active: dict[int, np.ndarray] = {}

        def finished(index: int) -> tuple[int, np.ndarray]:
            samples = active.pop(index, np.full(edges[index][1] - edges[index][0], np.nan, "f4"))
            if (covered := np.isfinite(samples)).any():
                samples -= samples[covered].mean()
            samples[~covered] = 0
            return index, samples if rate == RATE else soxr.resample(samples, rate, RATE)

        for first, chunk in _sound_chunks(file, channel):
            last = first + len(chunk)
            while waiting and edges[waiting[-1]][0] < last:
                index = waiting.pop()
                active[index] = np.full(edges[index][1] - edges[index][0], np.nan, np.float32)
            for index in list(active):
                start, end = edges[index]
                low, high = max(start, first), min(end, last)
                if low < high:
                    active[index][low - start : high - start] = chunk[low - first : high - first]
                if end <= last:
                    yield finished(index)
            if not waiting and not active:
                return
        yield from map(finished, [*active, *waiting])


def read_all_sound(path: str) -> np.ndarray:
    return next(read_sound(path, [(0, probe(path).duration)]))[1]


def read_frames(
    path: str, until: float = math.inf, damaged: list[float] | None = None
) -> Iterator[tuple[float, np.ndarray]]:
    """Yield (time, upright grey frame) in order, and add damaged frames' times to `damaged`."""
    with _opened(path) as file:
        stream = _picture(file)
        if stream is None:
            raise ClipError(f"{Path(path).name} has no picture")
        shrink = min(1.0, LONGEST_SIDE / max(stream.width, stream.height, 1))
        aspect = float(stream.sample_aspect_ratio or 1)
        stretch = aspect if abs(aspect - 1) > 0.15 else 1  # anamorphic video
        size = round(stream.width * shrink * stretch), round(stream.height * shrink)
        scaler = VideoReformatter()
        origin, previous, reached = _origin(file), -math.inf, 0.0
        step = 1 / float(stream.average_rate or 25)
        for count, frame in enumerate(file.decode(stream), 1):
            time = (count - 1) * step if frame.pts is None else frame.time - origin
            if frame.is_corrupt and damaged is not None:
                damaged.append(time)
            if time > until:
                return
            if time > previous + 1e-4:
                # Most video is yuv420p already, and then its brightness plane comes for free.
                luma = scaler.reformat(frame, *size, "yuv420p", interpolation="AREA", threads=1)
                plane = luma.planes[0]
                grey = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
                yield time, np.rot90(grey[:, : plane.width], round(frame.rotation / 90)).copy()
                previous = time
            reached = time + max(step, float((frame.duration or 0) * (stream.time_base or 0)))
        _require_whole(file, stream, reached)
