"""tracking.csv: how well each clip's mouth was followed."""

from pathlib import Path

from avf.corpus.decoded import Decoded
from avf.corpus.listings import Utterance, read_listing
from avf.pipeline.result_files import write_result
from avf.pipeline.tables import csv_table
from avf.report.tracking import tracking_table


def run(output: Path, *, utterances: list[Path], tracks: list[Path]) -> None:
    listed = [row for path in utterances for row in read_listing(path, list[Utterance])]
    table = tracking_table(listed, Decoded.from_files(tracks=tracks))
    write_result(output, csv_table(table.round(3)))
