"""A job's result files in one zip, so that they appear together. `publish` unpacks it."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import pandas as pd

from avf.files import spreadsheet_safe, whole_file
from avf.steps import UNPUBLISHED


@contextmanager
def writing(path: Path) -> Iterator[zipfile.ZipFile]:
    with whole_file(path) as partial, zipfile.ZipFile(partial, "w") as bundle:
        yield bundle


def as_csv(table: pd.DataFrame, *, header: bool = True) -> str:
    safe = table.rename(columns=spreadsheet_safe)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(spreadsheet_safe)
    return safe.to_csv(index=False, header=header, float_format="%.10g", lineterminator="\n")


def add_tables(bundle: zipfile.ZipFile, study: str, tables: Mapping[str, pd.DataFrame]) -> None:
    """Each as CSV for users, and exactly for the report."""
    for name, table in tables.items():
        if len(table) and name != "excluded":
            bundle.writestr(f"{study}/{name}.csv", as_csv(table.round(6)))
        bundle.writestr(f"{UNPUBLISHED}{name}", table.to_parquet(index=False))


def read_tables(path: str) -> dict[str, pd.DataFrame]:
    with zipfile.ZipFile(path) as bundle:
        return {
            name.removeprefix(UNPUBLISHED): pd.read_parquet(BytesIO(bundle.read(name)))
            for name in bundle.namelist()
            if name.startswith(UNPUBLISHED)
        }
