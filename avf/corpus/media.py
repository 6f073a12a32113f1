"""Decoding on one clock: seconds since the file's start, as its timestamps give them."""

import heapq
import math
from collections import deque
from collections.abc import Iterator, Sequence

import av
import numpy as np
import soxr
from av.video.reformatter import VideoReformatter

from avf.corpus import LONGEST_SIDE
from avf.corpus.container import Container, opened
from avf.corpus.probing import probe
from avf.errors import ClipError
from avf.rates import RATE

MOST_REORDERED = 8  # frames by which a timestamp may be out of place
LONGEST_DECODER_DELAY = 0.25  # seconds
Span = tuple[float, float]


def _sound_chunks(container: Container, channel: int | None) -> Iterator[tuple[int, np.ndarray]]:
    """(channels, samples) at the track's own rate, each with the index of its first sample."""
    assert container.sound
    rate, channels, position = container.sound.rate, container.sound.channels, None
    form = None
    for frame in container.frames(container.sound):
        if frame.rate != rate:  # the timestamps that FFmpeg gives are wrong from here on
            raise ClipError(f"{container.name} changes its sample rate midway")
        if (frame.format.name, frame.layout.name) != form:
            form = frame.format.name, frame.layout.name
            to_float = av.AudioResampler(format="fltp")
        time = frame.time
        stamped = (position or 0) if time is None else round((time - container.origin) * rate)
        # Timestamps are coarser than samples, so only a real gap moves the position.
        if position is None or abs(stamped - position) > 0.02 * rate:
            position = stamped
        for converted in to_float.resample(frame):
            planes = converted.to_ndarray()
            if channel and channel <= len(planes):
                planes = planes[channel - 1 : channel]
            elif channel or len(planes) != channels:  # a broadcast may change its layout midway
                planes = planes.mean(axis=0, keepdims=True)
            yield position, planes
            position += converted.samples


def _mono(planes: np.ndarray) -> np.ndarray:
    """The mean of (channels, samples) or, where the channels cancel, the loudest of them."""
    if len(planes) == 1:
        return planes[0]
    slopes = np.diff(planes)  # hum and rumble may be in phase where the speech is not
    energies = np.einsum("cs,cs->c", slopes, slopes)
    together = slopes.sum(axis=0)
    if together @ together < energies.sum() / 2:
        return planes[energies.argmax()]
    return planes.mean(axis=0)


def _finished(planes: np.ndarray, rate: int) -> np.ndarray:
    """Mono samples at `RATE` without DC, from (channels, samples) with NaN for no sound."""
    covered = np.isfinite(planes).all(axis=0)
    planes[:, ~covered] = 0
    samples = _mono(planes)
    if covered.any():
        samples[covered] -= samples[covered].mean()
    return samples if rate == RATE else soxr.resample(samples, rate, RATE)


def read_sound(
    path: str, spans: Sequence[Span], channel: int | None = None, track: int | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """Decode once and yield (span index, samples at `RATE` without DC) as each span ends.

    Parts of a span that the sound track does not cover are silence.
    """
    with opened(path, track) as container:
        if not container.sound:
            raise ClipError(f"{container.name} has no sound")
        rate, channels = container.sound.rate, 1 if channel else container.sound.channels
        edges = [(round(start * rate), round(end * rate)) for start, end in spans]
        waiting = sorted(range(len(spans)), key=lambda i: edges[i], reverse=True)
        active: dict[int, np.ndarray] = {}

        def unheard(index: int) -> np.ndarray:
            start, end = edges[index]
            return np.full((channels, end - start), np.nan, np.float32)

        for first, chunk in _sound_chunks(container, channel):
            last = first + chunk.shape[1]
            while waiting and edges[waiting[-1]][0] < last:
                index = waiting.pop()
                active[index] = unheard(index)
            for index in list(active):
                start, end = edges[index]
                low, high = max(start, first), min(end, last)
                if low < high:
                    part = chunk[:, low - first : high - first]
                    active[index][:, low - start : high - start] = part
                if end <= last:
                    yield index, _finished(active.pop(index), rate)
            if not waiting and not active:
                return
        yield from ((index, _finished(planes, rate)) for index, planes in active.items())
        yield from ((index, _finished(unheard(index), rate)) for index in waiting)


def read_all_sound(path: str) -> np.ndarray:
    """The whole default track, as mono float32 at 16 kHz."""
    return next(read_sound(path, [(0, probe(path).duration)]))[1]


def _upright(grey: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Turn and mirror a stored picture as its display matrix says."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return grey
    # The pixel at (x, y) is shown at (ax + cy, bx + dy).
    a, b, _, c, d = np.frombuffer(stored, np.int32)[:5].tolist()
    if abs(b) > abs(a):
        grey, a, d = grey.T, c, b
    return grey[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


def _stamped_pictures(container: Container) -> Iterator[tuple[float, np.ndarray, bool]]:
    """Each frame's own timestamp in seconds, its upright picture, and whether it is damaged."""
    track = container.picture
    assert track
    shrink = min(1.0, LONGEST_SIDE / max(track.width, track.height, 1))
    aspect = float(track.sample_aspect_ratio or 1)
    stretch = aspect if abs(aspect - 1) > 0.15 else 1  # anamorphic video
    size = round(track.width * shrink * stretch), round(track.height * shrink)
    scaler, origin = VideoReformatter(), container.origin
    step, unit = 1 / float(track.average_rate or 25), float(track.time_base or 0)
    latest = -step
    for number, frame in enumerate(container.frames(track)):
        ticks = frame.dts if frame.pts is None else frame.pts
        time = latest + step if ticks is None else ticks * unit - origin
        if number == 0 and container.file.format.name == "avi" and time < LONGEST_DECODER_DELAY:
            # AVI only counts packets, so B-frames would make the picture lag the sound.
            origin, time = origin + time, 0.0
        latest = max(latest, time)
        # Most video is yuv420p already, and then its brightness plane comes for free.
        luma = scaler.reformat(frame, *size, "yuv420p", interpolation="AREA", threads=1).planes[0]
        grey = np.frombuffer(memoryview(luma), np.uint8).reshape(-1, luma.line_size)
        yield time, _upright(grey[:, : luma.width], frame).copy(), frame.is_corrupt


def _in_time_order(
    pictures: Iterator[tuple[float, np.ndarray, bool]],
) -> Iterator[tuple[float, np.ndarray, bool]]:
    """A decoder gives pictures in the right order, even where their timestamps are mixed up."""
    times: list[float] = []
    held: deque[tuple[np.ndarray, bool]] = deque()
    for time, grey, is_damaged in pictures:
        heapq.heappush(times, time)
        held.append((grey, is_damaged))
        if len(held) > MOST_REORDERED:
            yield heapq.heappop(times), *held.popleft()
    while held:
        yield heapq.heappop(times), *held.popleft()


def read_frames(
    path: str, until: float = math.inf, damaged: list[float] | None = None
) -> Iterator[tuple[float, np.ndarray]]:
    """Yield (time, upright grey frame) in order, and add damaged frames' times to `damaged`."""
    with opened(path) as container:
        if container.picture is None:
            raise ClipError(f"{container.name} has no picture")
        previous = -math.inf
        for time, grey, is_damaged in _in_time_order(_stamped_pictures(container)):
            if time < previous - 1e-4:
                raise ClipError(
                    f"{container.name} is corrupt: its clock goes back at {previous:g} s"
                )
            if is_damaged and damaged is not None:
                damaged.append(time)
            if time > until:
                return
            if time > previous + 1e-4:
                yield time, grey
                previous = time
