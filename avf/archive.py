"""Named records of arrays and plain values in one `.npz` file, without pickle.

A record is any nesting of dicts, lists, dataclasses (read back as dicts), arrays and JSON values.
Records are written and read one at a time, so memory does not grow with the file.
"""

import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from avf.files import whole_file

INDEX = "index.json"


def save(path: Path, records: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> None:
    with whole_file(path) as partial, zipfile.ZipFile(partial, "w") as file:

        def encode(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                name = f"{len(file.filelist)}.npy"
                with file.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, value, allow_pickle=False)
                return {"array": name}
            if is_dataclass(value):
                return encode(vars(value))
            if isinstance(value, Mapping):
                return {"dict": {key: encode(item) for key, item in value.items()}}
            if isinstance(value, list | tuple):
                return [encode(item) for item in value]
            return value.item() if isinstance(value, np.generic) else value

        pairs = records.items() if isinstance(records, Mapping) else records
        index = {name: encode(value) for name, value in pairs}
        file.writestr(zipfile.ZipInfo(INDEX), json.dumps(index))


class Archive(Mapping[str, Any]):
    """The records of a file. Each is read when asked for."""

    def __init__(self, path: Path | str) -> None:
        self._file = zipfile.ZipFile(path)
        self._index = json.loads(self._file.read(INDEX))

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "dict" in value:
            return {key: self._decode(item) for key, item in value["dict"].items()}
        with self._file.open(value["array"]) as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def field(self, name: str, key: str) -> Any:
        """One entry of a record, or None, without reading the record's other arrays."""
        return self._decode(self._index[name]["dict"].get(key))

    def __getitem__(self, name: str) -> Any:
        return self._decode(self._index[name])

    def __contains__(self, name: object) -> bool:
        return name in self._index

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)
