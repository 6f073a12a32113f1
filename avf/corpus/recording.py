"""A new recording, or a part of one, decoded as a run would decode it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from avf.audio.band import kilohertz
from avf.clip import Clip, MouthTrack
from avf.corpus.decoded import Decoded, Fault, Sound, Tracked
from avf.corpus.listings import PictureSpan, SoundSpan
from avf.corpus.manifest import Row
from avf.corpus.probing import probe
from avf.corpus.row_decoder import RowDecoder
from avf.corpus.rows import CheckedRow
from avf.corpus.sources import MediaInfo, Source
from avf.corpus.words import MAX_SECONDS
from avf.errors import AvfError, ClipError
from avf.video import CropSettings
from avf.video.face_model import fetch_face_model


class Needs(Protocol):
    """What a final model, or any other analysis, takes of a recording."""

    crop: CropSettings
    band: float | None  # in Hz, that it was trained on

    @property
    def modalities(self) -> set[str]: ...


@dataclass
class Recording:
    duration: float  # seconds
    sound: Sound | None
    track: MouthTrack | None
    clip: Clip
    notes: list[str]  # on what could not be used


def find_face_model(path: Path | None) -> str | Fault:
    """The given file or, if it is not there, the downloaded one."""
    try:
        return str(path if path and path.exists() else fetch_face_model())
    except AvfError as error:
        return Fault(str(error))


def probe_clip(path: str) -> MediaInfo:
    if not Path(path).is_file():
        raise ClipError(f"no such file: {path}")
    return probe(path)


def recording_of(row: CheckedRow, decoded: Decoded, needs: Needs) -> Recording:
    """Raises `ClipError` if none of the modalities can be used."""
    sound = decoded.sounds.get(row.id, Fault("it has no sound"))
    picture = decoded.pictures.get(row.id, Fault("it has no picture"))
    wanted = [{"audio": sound, "video": picture}[name] for name in sorted(needs.modalities)]
    faults, where = [record.reason for record in wanted if isinstance(record, Fault)], row.row.where
    if len(faults) == len(wanted):
        raise ClipError(f"{where}: {'; '.join(faults)}")
    notes = [f"{where}: {fault}; the answer rests on the rest" for fault in faults]
    if isinstance(sound, Sound) and needs.band and sound.band.most < needs.band:
        ends = f"its sound ends at {kilohertz(sound.band.most)}"
        notes.append(f"{where}: {ends}, the model's at {kilohertz(needs.band)}")
    return Recording(
        duration=row.duration,
        sound=sound if isinstance(sound, Sound) else None,
        track=picture.track if isinstance(picture, Tracked) else None,
        clip=decoded.clip(row.id),
        notes=notes,
    )


def open_recording(path: str, needs: Needs, face_model: Path) -> Recording:
    """A whole file."""
    info, file = probe_clip(path), Source(path)
    if info.duration > MAX_SECONDS:
        raise ClipError(f"{path} is longer than the limit of {MAX_SECONDS} s")
    row, decode = CheckedRow(Row(path, where=path), 0, info.duration), RowDecoder(needs.crop, None)
    if info.rate:
        row.sound = SoundSpan(path, file, 0, info.duration, info.rate)
    if info.width and "video" in needs.modalities:
        row.picture = PictureSpan(path, file, 0, info.duration)
        if needs.crop.framing == "face":
            decode.face_model = find_face_model(face_model)
    return recording_of(row, decode([row]), needs)
