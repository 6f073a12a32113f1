"""What `avf measure` and `avf prominence` share. Both go on past a bad row, and name it last."""

from collections.abc import Iterable
from pathlib import Path

from avf.corpus.decoded import Fault
from avf.corpus.manifest import Row, read_manifest
from avf.corpus.word_analysis import Analysed
from avf.errors import AvfError
from avf.terminal import Progress, note_corpus


def manifest_rows(path: Path) -> tuple[list[Row], list[str]]:
    """The good rows, and the others' problems."""
    if path.is_dir():
        raise AvfError(f"{path} is a folder; avf import files makes a manifest of one")
    manifest = read_manifest(path)
    note_corpus(manifest.notes, {})
    if manifest.rows and not any(row.alignment or row.transcript for row in manifest.rows):
        raise AvfError(f"{path}: no row has an alignment or a transcript, so the words are unknown")
    return manifest.rows, manifest.problems


def analysed_rows(
    results: Iterable[Analysed | Fault], count: int, problems: list[str]
) -> list[Analysed]:
    """Shows the progress and the notes. Faults are added to the `problems`."""
    analysed, progress = [], Progress("rows")
    for done, result in enumerate(results, 1):
        if isinstance(result, Fault):
            problems.append(result.reason)
        else:
            analysed.append(result)
        if count > 20:
            progress(done, count)
    note_corpus([note for each in analysed for note in each.notes], {})
    return analysed
