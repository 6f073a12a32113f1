"""Opening a media file: which of its tracks count, and their packets on one unbroken clock."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from avf.errors import ClipError
from avf.files import file_digest

# Before version 19, which needs Python 3.12, PyAV refuses a file whose tags are not UTF-8.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__[:2]) < 19 else {}
# In formats that may be joined end to end, the ffmpeg program takes these steps for a new clock.
STEP_BACK = 0.1  # seconds
STEP_AHEAD = 10.0


@dataclass
class Container:
    """An open file, with the tracks that the ffmpeg program would play."""

    file: InputContainer
    name: str
    sound: av.AudioStream | None
    picture: av.VideoStream | None

    @property
    def origin(self) -> float:
        """The timestamp, in seconds, that counts as time zero."""
        return (self.file.start_time or 0) / av.time_base

    @property
    def may_restart(self) -> bool:
        return av.format.Flags.ts_discont in av.format.Flags(self.file.format.flags)

    def packets(self) -> Iterator[av.Packet]:
        """All tracks' packets. Where the clock restarts, sound and picture carry on together."""
        played = [track.index for track in (self.sound, self.picture) if track]
        if not self.may_restart:
            yield from self.file.demux()
            return
        shifts = [0.0]  # in seconds, for each part of the file
        part = dict.fromkeys(played, 0)
        expected: dict[int, float] = {}
        for packet in self.file.demux():
            index, unit = packet.stream.index, float(packet.time_base or 0)
            if index in part and packet.dts is not None:
                time = packet.dts * unit
                jump = time - expected.get(index, time)
                if not -STEP_BACK < jump < STEP_AHEAD:
                    part[index] += 1
                    if part[index] == len(shifts):
                        shifts.append(shifts[-1] - jump)
                expected[index] = time + (packet.duration or 0) * unit
                ticks = round(shifts[part[index]] / unit)
                packet.dts += ticks
                if packet.pts is not None:
                    packet.pts += ticks
            yield packet

    def frames(self, track: Stream) -> Iterator[Any]:
        """One track's decoded frames, in the order in which they are played."""
        for packet in self.packets():
            if packet.stream.index == track.index:
                yield from packet.decode()


def _preference(track: Any) -> tuple[bool, int]:
    size = track.channels if track.type == "audio" else track.width * track.height
    return bool(track.disposition & Disposition.default), size


def _choose(tracks: list[Any], name: str) -> Any:
    """The default track, else the largest, else the first. The others may be undecodable."""
    decodable = [track for track in tracks if track.codec_context is not None]
    if tracks and not decodable:
        raise ClipError(f"{name} uses a codec that cannot be decoded")
    for track in decodable:
        track.codec_context.thread_count = 1
    return max(decodable, key=_preference, default=None)


@contextmanager
def opened(path: str, audio_track: int | None = None) -> Iterator[Container]:
    """`audio_track` counts the file's sound tracks from 1."""
    name = Path(path).name
    try:
        # Local files only: a playlist must not make FFmpeg open an address.
        options = {"protocol_whitelist": "file"}
        with av.open(str(Path(path).absolute()), options=options, **ANY_TAGS) as file:
            # PyAV has missing timestamps made up, and those are out of order around B-frames.
            file.flags &= ~av.container.Flags.gen_pts.value
            sounds = list(file.streams.audio)
            if audio_track:
                sounds = sounds[audio_track - 1 : audio_track]
            cover_art = Disposition.attached_pic
            pictures = [track for track in file.streams.video if not track.disposition & cover_art]
            yield Container(file, name, _choose(sounds, name), _choose(pictures, name))
    except MemoryError:
        raise
    except (av.FFmpegError, OSError) as error:
        file_digest(Path(path))  # raises if the disk is at fault: that must not be remembered
        raise ClipError(f"{name} is corrupt or not a media file: {error.strerror}") from None
