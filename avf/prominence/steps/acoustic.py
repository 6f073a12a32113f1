"""One speaker's acoustic cues in one condition."""

from pathlib import Path

from avf import archive
from avf.audio.pitch import pitch_range
from avf.degradation import Treatment
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader, Degrader, band_within
from avf.prominence.acoustic import acoustic_cues, spoken_part
from avf.prominence.steps.records import SpeakerWords, joined_cues, word_spans

RANGE_FROM = 30  # utterances


def run(
    output: Path,
    *,
    words: Path,
    sounds: list[Path],
    tracks: list[Path],
    noise: Path | None,
    treatments: list[Treatment],
    extractor: Extractor,
    band: float | None,
    audio_contour: int,
) -> None:
    speaker = archive.load(words, SpeakerWords)
    utterances = list(word_spans(speaker.items))
    band = band_within(speaker.band, band)
    read, degrade = ClipReader(sounds, tracks), Degrader(treatments, noise, band)
    some = utterances[:: len(utterances) // RANGE_FROM + 1]
    limits = pitch_range([spoken_part(read(name), spans)[0] for name, spans in some])
    cues = (
        acoustic_cues(
            degrade(read(name)),
            spans,
            extractor,
            band=band,
            limits=limits,
            contour=audio_contour,
        )
        for name, spans in utterances
    )
    archive.save_each(output, joined_cues(cues).items())
