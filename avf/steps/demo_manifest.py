"""The manifest of a synthetic corpus."""

import os
from pathlib import Path

from avf.archive import Archive
from avf.files import csv_text, write_text


def run(output: Path, speakers: list[str]) -> None:
    rows = [row for path in speakers for row in Archive(path)["rows"]]
    for row in rows:
        for column in {"video", "alignment"} & set(row):
            row[column] = os.path.relpath(row[column], output.parent)
    write_text(output, csv_text(list(rows[0]), (row.values() for row in rows)))
