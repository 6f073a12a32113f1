"""The mel filters for the corpus's band."""

from pathlib import Path

from avf import archive
from avf.audio.mfcc import mel_bank
from avf.corpus.survey import Survey
from avf.recognition.steps.records import MelBank


def run(output: Path, *, survey: Path) -> None:
    band = archive.load(survey, Survey).band
    assert band
    archive.save(output, MelBank(mel_bank(band), band))
