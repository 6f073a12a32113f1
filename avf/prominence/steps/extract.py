"""One of the user's features in one condition: `Timed` frames for each of a pool's utterances."""

from pathlib import Path

from avf import archive
from avf.degradation import Treatment
from avf.extraction import extract
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader, Degrader, band_within, encoder_options, within_band
from avf.progress import counting
from avf.prominence.steps.records import SpeakerWords, read_words


def run(
    output: Path,
    *,
    words: list[Path],
    sounds: list[Path],
    tracks: list[Path],
    stored: list[Path],
    encoder: Path | None,
    noise: Path | None,
    treatments: list[Treatment],
    extractor: Extractor,
    layer: int | None,
    band: float | None,
) -> None:
    names = [name for name, _ in read_words(words).utterances()]
    bands = (archive.load(path, SpeakerWords).band for path in words)
    band = band_within(next(filter(None, bands), None), band)  # the census finds any that differ
    read, degrade = ClipReader(sounds, tracks, stored), Degrader(treatments, noise, band)
    clips = (
        within_band(degrade(read(name)), band) for name in counting(names, len(names), "clips")
    )
    frames = extract(extractor, clips, **encoder_options(encoder, layer))
    archive.save_each(output, zip(names, frames, strict=True))
