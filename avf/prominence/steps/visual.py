"""One speaker's visual cues."""

from pathlib import Path

from avf import archive
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader
from avf.prominence.steps.records import joined_cues, read_words, word_spans
from avf.prominence.visual import visual_cues


def run(
    output: Path,
    *,
    words: Path,
    track: Path,
    extractor: Extractor,
    dct_size: int,
    video_contour: int,
) -> None:
    read = ClipReader(tracks=[track])
    cues = (
        visual_cues(read(name), spans, extractor, dct_size=dct_size, contour=video_contour)
        for name, spans in word_spans(read_words([words]))
    )
    archive.save_each(output, joined_cues(cues).items())
