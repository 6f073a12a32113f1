"""The mouth tracks of a speaker or a batch: a `Tracked` or a `Fault` for each utterance."""

from pathlib import Path

from avf import archive
from avf.corpus.listings import PictureSpan, read_listing
from avf.corpus.pictures import track_mouths
from avf.progress import counting
from avf.video import CropSettings
from avf.video.faces import Detector


def run(
    output: Path,
    *,
    recordings: list[Path],
    face_model: Path | None,
    framing: str,
    keeps_mouths: bool,
) -> None:
    detector = Detector(str(face_model)) if face_model else None
    spans = [span for path in recordings for span in read_listing(path, list[PictureSpan])]
    tracks = track_mouths(spans, CropSettings(framing), detector, keeps_mouths=keeps_mouths)
    archive.save_each(output, counting(tracks, len(spans), "clips"))
