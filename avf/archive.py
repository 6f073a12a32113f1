"""Typed records of arrays and plain values in one `.npz` file, without pickle.

A file holds one dataclass (`save`, `load`) or many named records (`save_each`, `Archive`). Those
are written and read one at a time, so memory does not grow with the file.
"""

import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from avf.files import whole_file
from avf.records import restore

INDEX = "index.json"
Record = TypeVar("Record")


def _encode(value: Any, file: zipfile.ZipFile) -> Any:
    """The value as JSON can hold it. Its arrays are written to the file."""
    if isinstance(value, np.ndarray):
        name = f"{len(file.filelist)}.npy"
        with file.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
            np.lib.format.write_array(member, value, allow_pickle=False)
        return {"array": name}
    if is_dataclass(value):
        return _encode({field.name: getattr(value, field.name) for field in fields(value)}, file)
    if isinstance(value, Mapping):
        return {"dict": {key: _encode(item, file) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encode(item, file) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def save_each(path: Path, records: Iterable[tuple[str, object]]) -> None:
    with whole_file(path) as unfinished, zipfile.ZipFile(unfinished, "w") as file:
        index = {name: _encode(record, file) for name, record in records}
        file.writestr(zipfile.ZipInfo(INDEX), json.dumps(index))


def save(path: Path, record: object) -> None:
    save_each(path, vars(record).items())


class Archive(Mapping[str, Record], Generic[Record]):
    """The records of a file, all of the type `kind`. Each is read when asked for."""

    def __init__(self, path: Path, kind: Any = object) -> None:
        self._file = zipfile.ZipFile(path)
        self._index = json.loads(self._file.read(INDEX))
        self._kind = kind

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "dict" in value:
            return {key: self._decode(item) for key, item in value["dict"].items()}
        with self._file.open(value["array"]) as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def __getitem__(self, name: str) -> Record:
        return restore(self._kind, self._decode(self._index[name]))

    def __contains__(self, name: object) -> bool:
        return name in self._index

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)


class Archives(Mapping[str, Record], Generic[Record]):
    """The records of many files, with few of them open at a time."""

    def __init__(self, paths: Sequence[Path], kind: Any) -> None:
        self._open = lru_cache(maxsize=64)(partial(Archive, kind=kind))
        self._path_of = {name: path for path in paths for name in self._open(path)}

    def __getitem__(self, name: str) -> Record:
        return self._open(self._path_of[name])[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._path_of)

    def __len__(self) -> int:
        return len(self._path_of)


def load(path: Path, kind: type[Record]) -> Record:
    """Only the fields that `kind` has are read."""
    return restore(kind, Archive(path))
