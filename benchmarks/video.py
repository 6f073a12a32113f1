"""From video files to mouth crops."""

from avf.corpus.listings import PictureSpan
from avf.corpus.pictures import track_mouths
from avf.corpus.probing import probe
from avf.corpus.sources import Source
from avf.video import CropSettings
from avf.video.faces import Detector
from benchmarks import stock_media
from benchmarks.timing import seconds


def ours(face_model: str, *paths: str) -> float:
    spans = [PictureSpan(path, Source(path), 0, probe(path).duration) for path in paths]
    return seconds(lambda: list(track_mouths(spans, CropSettings("face"), Detector(face_model))), 2)


def stock(face_model: str, *paths: str) -> float:
    faces = stock_media.detector(face_model)
    return seconds(lambda: [stock_media.mouths(path, faces) for path in paths])
