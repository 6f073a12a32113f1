"""Every token's log mel spectra in one condition. Noise is added to whole utterances."""

from pathlib import Path

from avf import archive
from avf.conditions import Treatment
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader, Degrader
from avf.recognition.features import spectra_of
from avf.recognition.steps.records import MelBank, SourceFrames
from avf.recognition.tokens import Tokens


def run(
    output: Path,
    *,
    tokens: Path,
    sounds: list[Path],
    mel_bank: Path,
    noise: Path | None,
    treatment: Treatment | None,
    extractor: Extractor,
) -> None:
    bank = archive.load(mel_bank, MelBank)
    read, degrade = ClipReader(sounds), Degrader(treatment, noise, bank.band)
    clips = archive.load(tokens, Tokens).clips(lambda name: degrade(name, read(name)))
    archive.save(output, SourceFrames("audio", spectra_of(clips, extractor, bank.filters)))
