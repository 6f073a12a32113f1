"""One speaker's forced alignments: a record per utterance, with its words or its fault."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from avf import archive
from avf.audio.endpoints import muted
from avf.corpus.aligner import Aligner
from avf.errors import ClipError

Record = tuple[str, dict[str, Any]]


def align(
    sounds: Iterable[Record], transcripts: dict[str, list[str]], aligner: Aligner
) -> Iterator[Record]:
    for name, sound in sounds:
        try:
            if "fault" in sound:
                raise ClipError(sound["fault"])
            speech = muted(sound["samples"], sound["tones"])
            yield name, {"words": aligner.align(speech, transcripts[name])}
        except ClipError as error:
            yield name, {"fault": str(error)}


def run(
    output: Path,
    sound: str,
    transcripts: dict[str, list[str]],
    lexicon: dict[str, list[str]],
    model: str | None,
    verify: bool,
) -> None:
    sounds = archive.Archive(sound)
    records = ((name, sounds[name]) for name in transcripts)
    archive.save(output, align(records, transcripts, Aligner(lexicon, model, verify=verify)))
