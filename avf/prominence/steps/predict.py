"""predictions.csv: the final model's answers for the rows that have no labels."""

from pathlib import Path

from avf.files import csv_text
from avf.model_file import read_model
from avf.pipeline.clips import ClipReader
from avf.pipeline.result_files import write_result
from avf.prominence.final_model import ProminenceModel
from avf.prominence.measures import WORD_COLUMNS, word_rows
from avf.prominence.steps.records import usable_clips


def run(
    output: Path, *, model: Path, screenings: list[Path], sounds: list[Path], tracks: list[Path]
) -> None:
    rate, read, rows = read_model(model, ProminenceModel), ClipReader(sounds, tracks), []
    for clip in usable_clips(screenings):
        row = clip.utterance
        if None in row.labels:
            ratings = rate(read(row.id), clip.words)
            rows += word_rows(row.id, row.speaker, row.start, clip.words, ratings)
    write_result(output, csv_text([*WORD_COLUMNS, "probability", "prominent"], rows))
