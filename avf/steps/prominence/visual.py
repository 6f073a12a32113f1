"""One speaker's visual features."""

from pathlib import Path

from avf import archive
from avf.prominence.visual import visual_features
from avf.steps.prominence.material import Words, by_cue


def run(output: Path, words: list[str], track: str, dct_size: int, contour: int) -> None:
    tracks = archive.Archive(track)
    features = [
        visual_features(tracks[name], spans, dct_size=dct_size, contour=contour)
        for name, spans in Words(words).utterances()
    ]
    archive.save(output, by_cue(features))
