"""One speaker's acoustic cues in one condition."""

from pathlib import Path

from avf import archive
from avf.audio.pitch import pitch_range
from avf.conditions import Treatment
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader, Degrader
from avf.prominence.acoustic import acoustic_cues, spoken_part
from avf.prominence.steps.records import SpeakerWords, joined_cues, word_spans

RANGE_FROM = 30  # utterances


def run(
    output: Path,
    *,
    words: Path,
    sound: Path,
    noise: Path | None,
    treatment: Treatment | None,
    extractor: Extractor,
    audio_contour: int,
) -> None:
    speaker = archive.load(words, SpeakerWords)
    utterances = list(word_spans(speaker.items))
    read, degrade = ClipReader([sound]), Degrader(treatment, noise, speaker.band)
    some = utterances[:: len(utterances) // RANGE_FROM + 1]
    limits = pitch_range([spoken_part(read(name), spans)[0] for name, spans in some])
    cues = (
        acoustic_cues(
            degrade(name, read(name)),
            spans,
            extractor,
            band=speaker.band,
            limits=limits,
            contour=audio_contour,
        )
        for name, spans in utterances
    )
    archive.save_each(output, joined_cues(cues).items())
