"""The manifest of a whole synthetic corpus, from its speakers' own."""

import csv
import os
from pathlib import Path

from avf.files import csv_text, read_text, write_text


def run(output: Path, *, speakers: list[Path]) -> None:
    rows = []
    for manifest in speakers:
        for row in csv.DictReader(read_text(manifest).splitlines()):
            for column in {"video", "alignment"} & set(row):
                row[column] = os.path.relpath(manifest.with_name(row[column]), output.parent)
            rows.append(row)
    write_text(output, csv_text(list(rows[0]), (row.values() for row in rows)))
