"""One speaker's forced alignments: an `Aligned` or a `Fault` for each transcript."""

from contextlib import nullcontext
from pathlib import Path

from avf import archive
from avf.corpus.aligner import Aligner
from avf.corpus.decoded import Decoded
from avf.corpus.listings import Transcripts, read_listing
from avf.corpus.sources import Source
from avf.progress import counting


def run(
    output: Path, *, sound: Path, transcripts: Path, model: Source | None, verify: bool
) -> None:
    listed, sounds = read_listing(transcripts, Transcripts), Decoded.from_files([sound]).sounds
    with model.unchanged() if model else nullcontext() as folder:
        aligner = Aligner(listed.lexicon, folder, verify=verify)
        rows = counting(listed.words.items(), len(listed.words), "clips")
        aligned = {name: aligner(sounds[name], words) for name, words in rows}
    archive.save_each(output, aligned.items())
