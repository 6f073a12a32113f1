"""The clean sound of a speaker or a batch: a `Sound` or a `Fault` for each utterance."""

from pathlib import Path

from avf import archive
from avf.corpus.listings import SoundSpan, read_listing
from avf.corpus.sounds import decode_sounds
from avf.progress import counting


def run(output: Path, *, recordings: list[Path]) -> None:
    spans = [span for path in recordings for span in read_listing(path, list[SoundSpan])]
    archive.save_each(output, counting(decode_sounds(spans), len(spans), "clips"))
