"""The mel filters for the corpus's band."""

from pathlib import Path

from avf import archive
from avf.audio.mfcc import mel_bank
from avf.corpus.survey import Survey
from avf.pipeline.clips import band_within
from avf.recognition.steps.records import MelBank


def run(output: Path, *, survey: Path, band: float | None) -> None:
    band = band_within(archive.load(survey, Survey).band, band)
    assert band
    archive.save(output, MelBank(mel_bank(band), band))
