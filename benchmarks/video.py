"""From video files to mouth crops."""

from avf.corpus.probing import probe
from avf.steps.track import track
from benchmarks import stock_media
from benchmarks.timing import seconds


def ours(face_model: str, *paths: str) -> float:
    common = {"landmarks": None, "landmark_time": 0}
    clips = [
        common | {"id": path, "file": path, "span": [0, probe(path).duration]} for path in paths
    ]
    return seconds(lambda: list(track(clips, "face", face_model)), 2)


def stock(face_model: str, *paths: str) -> float:
    faces = stock_media.detector(face_model)
    return seconds(lambda: [stock_media.mouths(path, faces) for path in paths])
