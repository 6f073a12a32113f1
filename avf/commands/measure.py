"""`avf measure`."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from avf.commands.word_tables import analysed_rows, manifest_rows
from avf.corpus.file_cache import FileCache
from avf.corpus.recording import Recording
from avf.corpus.word_analysis import WordOptions, analyse_rows, rows_with_words
from avf.corpus.words import Word
from avf.errors import AvfError
from avf.files import csv_text, write_text
from avf.prominence.measures import COLUMNS, measure_words, timing_of, word_rows
from avf.video import CropSettings


@dataclass
class _Measuring:
    crop: CropSettings
    modalities: set[str]
    band: float | None = None

    def __call__(self, recording: Recording, words: Sequence[Word]) -> np.ndarray:
        return measure_words(recording.clip.sound, recording.track, words, self.crop.framing)


def _require_replaceable(output: Path) -> None:
    if not output.exists():
        return
    with output.open("rb") as file:
        if not file.read(200).startswith(",".join(COLUMNS[:7]).encode()):
            raise AvfError(f"{output} exists already; move it or choose another name")


def _write_table(output: Path, text: str) -> None:
    """An earlier table may have been corrected by hand, so it is kept."""
    if output.exists() and output.read_bytes() != text.encode():
        names = (output.with_stem(f"{output.stem}.earlier-{number}") for number in count(1))
        kept = output.rename(next(name for name in names if not name.exists()))
        print(f"Note: the earlier {output.name} is kept as {kept.name}", file=sys.stderr)
    write_text(output, text)


def measure_manifest(
    manifest: Path, output: Path, options: WordOptions, framing: str, face_model: Path | None
) -> None:
    """Measures every row that it can, then names the others."""
    _require_replaceable(output)
    if face_model:
        FileCache().require_face_model(str(face_model))
    rows, problems = manifest_rows(manifest)
    checked, lexicon, unusable = rows_with_words(rows, framing, options)
    problems += unusable
    modalities = {name for row in checked for name in row.modalities}
    measuring = _Measuring(CropSettings(framing), modalities)
    results = analyse_rows(checked, lexicon, measuring, options, face_model)
    measured, table = analysed_rows(results, len(checked), problems), []
    for each in sorted(measured, key=lambda each: (each.row.row.speaker, each.row.id)):
        row, values = each.row, np.hstack([timing_of(each.words), each.values])
        table += word_rows(row.id, row.row.speaker, row.start, each.words, values)
    if table:
        _write_table(output, csv_text(COLUMNS, table))
        print(f"Wrote {output}: {len(table):,} words of {len(measured):,} rows")
    if problems:
        raise AvfError(*problems)
