"""One speaker's clean sound: a `Sound` or a `Fault` for each utterance."""

from pathlib import Path

from avf import archive
from avf.corpus.listings import SoundSpan, read_listing
from avf.corpus.sounds import decode_sounds


def run(output: Path, *, recordings: Path) -> None:
    archive.save_each(output, decode_sounds(read_listing(recordings, list[SoundSpan])))
