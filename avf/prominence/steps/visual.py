"""One speaker's visual cues in one condition."""

from pathlib import Path

from avf import archive
from avf.degradation import Treatment
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader, Degrader
from avf.prominence.steps.records import SpeakerWords, joined_cues, word_spans
from avf.prominence.visual import visual_cues


def run(
    output: Path,
    *,
    words: Path,
    sounds: list[Path],
    tracks: list[Path],
    noise: Path | None,
    treatments: list[Treatment],
    extractor: Extractor,
    dct_size: int,
    video_contour: int,
) -> None:
    speaker = archive.load(words, SpeakerWords)
    read, degrade = ClipReader(sounds, tracks), Degrader(treatments, noise, speaker.band)
    cues = (
        visual_cues(degrade(read(name)), spans, extractor, dct_size=dct_size, contour=video_contour)
        for name, spans in word_spans(speaker.items)
    )
    archive.save_each(output, joined_cues(cues).items())
