"""The mel filters for the corpus's band."""

from pathlib import Path

from avf import archive
from avf.audio.mfcc import mel_bank


def run(output: Path, band: float) -> None:
    archive.save(output, {"bank": mel_bank(band), "band": band})
