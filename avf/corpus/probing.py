"""What a media file holds and whether it is whole, from its packets and without decoding."""

import math
import os
from typing import BinaryIO

import av

from avf.corpus.container import Container, opened
from avf.corpus.sources import MediaInfo
from avf.errors import ClipError

MISSING_TAIL = 0.25  # seconds that the packets may fall short of the header's length
CODEC_PADDING = 0.05  # seconds by which they may differ from a header that is right
LONGEST_OGG_PAGE = 65_307  # bytes
LONGEST_MP3_FRAME = 1441
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
UNKNOWN_SIZE = 0x7FFF0000  # from here up: programs that write to a pipe cannot know the size


def _ogg_has_its_end(raw: BinaryIO, size: int) -> bool:
    """Whether the last page is whole and carries the end-of-stream flag."""
    raw.seek(max(size - LONGEST_OGG_PAGE, 0))
    page = raw.read().rpartition(b"OggS\0")[2]
    if len(page) < 22:
        return False
    flags, segments = page[0], page[21]
    return bool(flags & 4) and len(page) >= 22 + segments + sum(page[22 : 22 + segments])


def _stated_size(head: bytes) -> int:
    """The file's size in bytes according to its header, or 0."""
    if head.startswith((b"RIFF", b"FORM")):  # WAV and AVI; AIFF
        size = int.from_bytes(head[4:8], "little" if head.startswith(b"RIFF") else "big")
        return size if size < UNKNOWN_SIZE else 0
    if head.startswith(b"riff"):  # Wave64
        size = int.from_bytes(head[16:24], "little")
        return size if size < 2**62 else 0
    if head.startswith(b"caff") and (at := head.find(b"data\0")) > 0:
        return at + int.from_bytes(head[at + 4 : at + 12], "big")
    if (at := head.find(ASF_FILE_PROPERTIES)) > 0:
        return int.from_bytes(head[at + 40 : at + 48], "little")
    return 0


def _bytes_are_missing(path: str) -> bool:
    """For the formats in which FFmpeg takes what is left of a file for its length."""
    size = os.path.getsize(path)
    with open(path, "rb") as raw:
        head = raw.read(8192)
        if head.startswith(b"OggS"):
            return not _ogg_has_its_end(raw, size)
    return size + 64 < _stated_size(head)


def _states_its_length(container: Container, first_byte: int) -> bool:
    """Otherwise FFmpeg's duration is a guess from the bit rate, size or last timestamp."""
    if container.file.format.name != "mp3":
        bare = av.format.Flags.no_timestamps in av.format.Flags(container.file.format.flags)
        return not (container.may_restart or bare or container.file.format.name in ("aac", "avi"))
    with open(container.file.name, "rb") as raw:
        start = raw.seek(max(first_byte - LONGEST_MP3_FRAME, 0))
        before_sound = raw.read(first_byte - start)
    return any(tag in before_sound for tag in (b"Xing", b"Info", b"VBRI"))


def _require_promised_length(container: Container, ends: dict[int, float]) -> None:
    file, reached = container.file, max(ends.values())
    promised = (file.duration or 0) / av.time_base
    # Matroska gives the time at which the file ends, wherever its clock starts.
    ends_on_time = abs(container.origin + reached - promised) < MISSING_TAIL
    pairs = [] if ends_on_time else [(reached, promised)]
    if "mp4" in file.format.name:  # each track has a length of its own
        for track in filter(None, (container.sound, container.picture)):
            ticks = (track.start_time or 0) + (track.duration or 0)
            length = float(ticks * (track.time_base or 0)) - container.origin
            pairs.append((ends.get(track.index, 0), length))
    for reached, promised in pairs:
        if reached < promised - MISSING_TAIL:
            raise ClipError(
                f"{container.name} is truncated: {reached:.2f} of {promised:.2f} s can be read"
            )


def _scan(container: Container) -> tuple[dict[int, float], int]:
    """The second at which each track ends, by index, and the first packet's place in bytes."""
    ticks: dict[int, int] = {}
    first_byte = None
    for packet in container.packets():
        if not packet.size or packet.is_discard:
            continue
        index = packet.stream.index
        start = packet.dts if packet.pts is None else packet.pts
        end = (ticks.get(index, 0) if start is None else start) + (packet.duration or 0)
        ticks[index] = max(ticks.get(index, end), end)
        first_byte = packet.pos if first_byte is None else first_byte
    tracks = container.file.streams
    ends = {
        i: float(end * (tracks[i].time_base or 0)) - container.origin for i, end in ticks.items()
    }
    return ends, first_byte or 0


def probe(path: str, audio_track: int | None = None) -> MediaInfo:
    """Raises `ClipError` for a file that is corrupt or, where its format can tell, truncated."""
    with opened(path, audio_track) as container:
        ends, first_byte = _scan(container)
        info = MediaInfo(0, audio_tracks=len(container.file.streams.audio))
        if sound := container.sound:
            info.rate, info.channels = sound.rate, sound.channels
            info.sound_end = ends.get(sound.index, 0)
        if picture := container.picture:
            info.width, info.height = picture.width, picture.height
            info.picture_end = ends.get(picture.index, 0)
        measured = max(info.sound_end, info.picture_end)
        if not ends or (measured <= 0 and not audio_track):
            raise ClipError(f"{container.name} is empty or corrupt")
        if _bytes_are_missing(path):
            raise ClipError(f"{container.name} is truncated: its end is missing")
        if _states_its_length(container, first_byte):
            _require_promised_length(container, ends)
        stated = (container.file.duration or 0) / av.time_base
        agrees = math.isclose(stated, measured, abs_tol=CODEC_PADDING)
        info.duration = stated if agrees and stated else measured
    return info


def is_damaged(path: str) -> bool:
    """Whether the data breaks off, for formats whose header does not promise a length."""
    try:
        with opened(path) as container:
            played = filter(None, (container.sound, container.picture))
            packets = container.file.demux(*played)
            return any(getattr(part, "is_corrupt", 0) for p in packets for part in (p, *p.decode()))
    except ClipError:
        return True
