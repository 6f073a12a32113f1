"""`avf align`."""

import re
from dataclasses import replace
from pathlib import Path

from avf.corpus.decoded import Aligned, Fault
from avf.corpus.file_cache import FileCache
from avf.corpus.manifest import read_manifest
from avf.corpus.rows import CheckedRow, check_row, spell_transcripts
from avf.corpus.sounds import decode_sounds
from avf.corpus.textgrids import textgrid_text
from avf.errors import AvfError
from avf.files import write_new
from avf.terminal import Progress


def file_name(identifier: str) -> str:
    """An id is never a path: separators and control characters become %XX."""
    unsafe = r"[/\\\x00-\x1f]|%(?=[0-9A-F]{2})"
    return re.sub(unsafe, lambda found: f"%{ord(found[0]):02X}", identifier) + ".TextGrid"


def _write_words(folder: Path, row: CheckedRow, aligned: Aligned | Fault) -> None:
    if isinstance(aligned, Fault):
        raise AvfError(aligned.reason)
    tier = [
        (round(row.start + word.start, 4), round(row.start + word.end, 4), word.text)
        for word in aligned.words
    ]
    write_new(folder / file_name(row.id), textgrid_text({"words": tier}, row.end))


def align_manifest(
    path: Path, folder: Path, model: str | None, dictionary: str | None, *, verify: bool
) -> None:
    """Aligns every row that it can, then names the others."""
    from avf.corpus.aligner import Aligner  # slow to import, and `file_name` needs none

    manifest, files, rows = read_manifest(path), FileCache(), {}
    problems = manifest.problems
    if not problems and not any(row.transcript for row in manifest.rows):
        raise AvfError(f"{path}: no row has a transcript")
    for row in manifest.rows:
        try:
            if row.transcript:
                rows[row.id] = check_row(replace(row, alignment=None), files, "cropped")
        except AvfError as error:
            problems.append(f"{row.where}: {error}")
    lexicon, unknown = spell_transcripts(list(rows.values()), model, dictionary)
    spans = [row.sound for row in rows.values() if row.sound and row.is_spelt_in(lexicon)]
    aligner, written, progress = Aligner(lexicon, model, verify=verify), 0, Progress("rows")
    for done, (name, sound) in enumerate(decode_sounds(spans), 1):
        try:
            _write_words(folder, rows[name], aligner(sound, rows[name].transcript))
            written += 1
        except AvfError as error:
            problems.append(f"{rows[name].row.where}: {error}")
        progress(done, len(spans))
    print(f"Aligned {written} of {len(manifest.rows)} rows into {folder}")
    if problems or unknown:
        raise AvfError(*unknown, *problems)
