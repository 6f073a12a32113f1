"""The mel filters for the corpus's band."""

from pathlib import Path

from avf import archive
from avf.audio.mfcc import mel_bank


def run(output: Path, tokens: str) -> None:
    band = archive.Archive(tokens)["band"]
    archive.save(output, {"bank": mel_bank(band), "band": band})
