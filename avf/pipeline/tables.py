"""Tables on disk: as CSV for users, and exactly for the report."""

from collections.abc import Mapping
from io import BytesIO
from math import isnan
from pathlib import Path

import numpy as np
import pandas as pd

from avf import archive
from avf.files import spreadsheet_safe
from avf.pipeline.result_files import write_result

FORMAT = "%.10g"


def _texts(numbers: np.ndarray) -> np.ndarray:
    """Formats each value once. pandas takes seconds over a table of predictions."""
    codes, bits = pd.factorize(numbers.view(np.int64))
    values = bits.view(np.float64).tolist()
    return np.array(["" if isnan(value) else FORMAT % value for value in values], object)[codes]


def csv_table(table: pd.DataFrame, *, header: bool = True) -> str:
    safe = table.rename(columns=spreadsheet_safe)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(spreadsheet_safe)
    for position, kind in enumerate(safe.dtypes):
        if kind == np.float64:
            safe.isetitem(position, _texts(safe.iloc[:, position].to_numpy()))
    return safe.to_csv(index=False, header=header, float_format=FORMAT, lineterminator="\n")


def write_tables(output: Mapping[str, Path], tables: Mapping[str, pd.DataFrame]) -> None:
    """Each table that `output` names, and all of them in `output["exact"]`."""
    for name in tables.keys() & output.keys():
        columns = sorted(tables[name], key=lambda column: column == "degradation")  # it goes last
        write_result(output[name], csv_table(tables[name][columns].round(6)))
    exact = {name: table.to_parquet(index=False) for name, table in tables.items()}
    as_arrays = ((name, np.frombuffer(content, np.uint8)) for name, content in exact.items())
    archive.save_each(output["exact"], as_arrays)


def read_tables(exact: Path) -> dict[str, pd.DataFrame]:
    stored: Mapping[str, np.ndarray] = archive.Archive(exact)
    return {name: pd.read_parquet(BytesIO(content.tobytes())) for name, content in stored.items()}
