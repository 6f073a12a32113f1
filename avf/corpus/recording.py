"""A single new recording, decoded as a run would decode it."""

from dataclasses import dataclass
from pathlib import Path

from avf.audio.band import kilohertz
from avf.clip import Clip
from avf.corpus.decoded import Decoded, Fault, Sound, Tracked
from avf.corpus.listings import PictureSpan, SoundSpan
from avf.corpus.probing import probe
from avf.corpus.sounds import decode_sounds
from avf.corpus.sources import Source
from avf.corpus.words import MAX_SECONDS
from avf.errors import AvfError, ClipError
from avf.video import CropSettings
from avf.video.face_model import fetch_face_model


@dataclass
class Recording:
    duration: float  # seconds
    sound: Sound | None
    clip: Clip
    notes: list[str]  # on what could not be used


def _tracked(span: PictureSpan, crop: CropSettings, face_model: Path) -> Tracked | Fault:
    from avf.corpus.pictures import track_mouths  # OpenCV is slow to import
    from avf.video.faces import Detector

    detector = None
    try:
        if crop.framing == "face":
            detector = Detector(str(face_model if face_model.exists() else fetch_face_model()))
    except AvfError as error:
        return Fault(str(error))
    return dict(track_mouths([span], crop, detector))[span.id]


def open_recording(
    path: str, modalities: set[str], crop: CropSettings, face_model: Path, band: float | None
) -> Recording:
    """For a model with these `modalities` and `band`. Raises `ClipError` if none can be used."""
    if not Path(path).is_file():
        raise ClipError(f"no such file: {path}")
    info, file = probe(path), Source(path)
    if info.duration > MAX_SECONDS:
        raise ClipError(f"{path} is longer than the limit of {MAX_SECONDS} s")
    sound: Sound | Fault = Fault("it has no sound")
    if info.rate:
        sound = dict(decode_sounds([SoundSpan(path, file, 0, info.duration, info.rate)]))[path]
    picture: Tracked | Fault = Fault("it has no picture")
    if "video" in modalities and info.width:
        picture = _tracked(PictureSpan(path, file, 0, info.duration), crop, face_model)
    wanted = [{"audio": sound, "video": picture}[name] for name in sorted(modalities)]
    faults = [record.reason for record in wanted if isinstance(record, Fault)]
    if len(faults) == len(modalities):
        raise ClipError(f"{path}: {'; '.join(faults)}")
    notes = [f"{path}: {fault}; the answer rests on the rest" for fault in faults]
    clip = Decoded({path: sound}, {path: picture}).clip(path)
    if isinstance(sound, Fault):
        return Recording(info.duration, None, clip, notes)
    if band and sound.band.most < band:
        ends = f"its sound ends at {kilohertz(sound.band.most)}"
        notes.append(f"{path}: {ends}, the model's at {kilohertz(band)}")
    return Recording(info.duration, sound, clip, notes)
