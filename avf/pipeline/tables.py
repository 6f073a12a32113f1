"""Tables on disk: as CSV for users, and exactly for the report."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd

from avf import archive
from avf.files import spreadsheet_safe
from avf.pipeline.result_files import write_result


def csv_table(table: pd.DataFrame, *, header: bool = True) -> str:
    safe = table.rename(columns=spreadsheet_safe)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(spreadsheet_safe)
    for name in safe.select_dtypes("floating"):  # each value once: `float_format` is slow
        codes, values = pd.factorize(safe[name])
        safe[name] = np.array([*(f"{value:.10g}" for value in values), ""], object)[codes]
    return safe.to_csv(index=False, header=header, lineterminator="\n")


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
