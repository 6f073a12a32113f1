"""words.csv: every word's measures, and its label if it has one."""

from pathlib import Path

from avf import archive
from avf.files import csv_text
from avf.pipeline.result_files import write_result
from avf.prominence.measures import COLUMNS
from avf.prominence.steps.records import WordRows


def run(output: Path, *, measures: list[Path]) -> None:
    rows = (row for path in measures for row in archive.load(path, WordRows).rows)
    write_result(output, csv_text([*COLUMNS, "label"], rows))
