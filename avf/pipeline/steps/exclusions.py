"""excluded.csv: the rows that the studies leave out."""

from pathlib import Path

from avf import archive
from avf.corpus.survey import Survey
from avf.files import csv_text
from avf.pipeline.result_files import write_result


def run(output: Path, *, surveys: list[Path], studies: list[str]) -> None:
    rows = [
        (name, reason, study)
        for study, path in sorted(zip(studies, surveys, strict=True))
        for name, reason in sorted(archive.load(path, Survey).excluded.items())
    ]
    write_result(output, csv_text(["id", "reason", "study"], rows))
