"""Every stream's score for each tested token and word, as a table."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from avf import archive
from avf.conditions import Condition
from avf.pipeline.long_table import TEXT, long_table, text_column
from avf.recognition.steps.records import Scores
from avf.recognition.tokens import Tokens

COLUMNS = pa.schema(
    {
        "id": TEXT,
        "start": pa.float64(),
        "label": TEXT,
        "fold": TEXT,
        "stream": TEXT,
        "noise": TEXT,
        "snr": pa.float64(),
        "degradation": TEXT,
        "word": TEXT,
        "score": pa.float64(),
    }
)


def run(
    output: Path,
    *,
    tokens: Path,
    scores: list[Path],
    streams: list[str],
    conditions: list[Condition],
) -> None:
    """The three lists run side by side."""
    table = archive.load(tokens, Tokens)
    tested = np.isin(table.items.fold, table.folds)
    items = table.items.select(tested)
    token, word = np.indices((len(items), len(table.vocabulary))).reshape(2, -1)
    columns = {
        "id": text_column(items.id.tolist(), token),
        "start": np.array(items.times()[0])[token],
        "label": text_column(table.vocabulary, items.label[token]),
        "fold": text_column(items.fold.tolist(), token),
        "word": text_column(table.vocabulary, word),
    }
    with long_table(output, COLUMNS, columns) as add:
        for path, stream, condition in zip(scores, streams, conditions, strict=True):
            values = archive.load(path, Scores).values[tested]
            add({"stream": stream, **condition._asdict()}, values.ravel())
