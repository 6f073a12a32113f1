"""Parquet files of scores, written a row group at a time: they can have millions of rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from avf.pipeline.result_files import replacing

TEXT = pa.dictionary(pa.int32(), pa.string())
Key = Mapping[str, str | float]


def text_column(values: Sequence[str], indices: np.ndarray) -> pa.Array:
    return pa.array(values, pa.string()).dictionary_encode().take(indices)


@contextmanager
def long_table(
    path: Path, schema: pa.Schema, item_columns: Mapping[str, object]
) -> Iterator[Callable[[Key, np.ndarray], None]]:
    """Yields `add(key, scores)`, which writes the items again, with the key's columns constant."""

    def add(key: Key, scores: np.ndarray) -> None:
        first = np.zeros(len(scores), np.int32)
        columns = {
            name: text_column([value], first) if isinstance(value, str) else first + value
            for name, value in key.items()
        }
        file.write_table(pa.table({**item_columns, **columns, "score": scores}, schema=schema))

    repeating = [name for name in schema.names if name != "score"]
    # Without Arrow's own schema, readers get plain text columns and not categories.
    with (
        replacing(path) as unfinished,
        pq.ParquetWriter(
            unfinished, schema, use_dictionary=repeating, store_schema=False, compression="zstd"
        ) as file,
    ):
        yield add
