"""Every token's `SourceFrames` in one condition. Whole utterances are put into it, and then cut."""

from pathlib import Path

from avf import archive
from avf.clip import Clip
from avf.corpus.survey import Survey
from avf.degradation import Treatment
from avf.extraction import Extracted
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader, Degrader, band_within, encoder_options, within_band
from avf.progress import counting
from avf.recognition.scenes import token_frames
from avf.recognition.steps.records import MelBank, SourceFrames
from avf.recognition.tokens import Tokens


def run(
    output: Path,
    *,
    tokens: Path,
    survey: Path,
    sounds: list[Path],
    tracks: list[Path],
    mel_bank: Path | None,
    noise: Path | None,
    treatments: list[Treatment],
    extractor: Extractor,
    padding: float,
    band: float | None,
    stored: list[Path] | None = None,
    encoder: Path | None = None,
    layer: int | None = None,
    margin: int = 0,
) -> None:
    table, band = archive.load(tokens, Tokens), band_within(archive.load(survey, Survey).band, band)
    read, degrade = ClipReader(sounds, tracks, stored or ()), Degrader(treatments, noise, band)
    options = encoder_options(encoder, layer)
    if mel_bank:
        options["bank"] = archive.load(mel_bank, MelBank).filters

    def utterance(name: str) -> Clip:
        clip = degrade(read(name))
        return clip if mel_bank else within_band(clip, band)  # the mel filters end at the band

    spans = table.spans(padding)
    clips = counting(table.clips(utterance), len(spans), "tokens")
    frames = token_frames(extractor, clips, spans.tolist(), margin, **options)
    archive.save(output, SourceFrames(Extracted.of(frames), spans[:, 1]))
