"""Final models on disk: an `.npz` archive with a format version. See docs/results.md."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from avf import archive
from avf.errors import AvfError

# Raise it, and migrate in `read_model`, whenever a stored model would give other answers.
FORMAT_VERSION = 1


def write_model(path: Path, study: str, records: Mapping[str, Any]) -> None:
    archive.save(path, {"format_version": FORMAT_VERSION, "study": study, **records})


def find_model(results: Path, study: str) -> Path:
    for path in (results / "models" / f"{study}.npz", results / f"{study}.npz"):
        if path.is_file():
            return path
    raise AvfError(f"{results} holds no {study} model; first run a config with a '{study}' section")


def read_model(path: Path) -> dict[str, Any]:
    try:
        stored = archive.Archive(path)
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise AvfError(f"{path} has format {version}, newer than this avf reads; upgrade avf")
        return dict(stored)
    except (zipfile.BadZipFile, KeyError, ValueError):
        raise AvfError(f"{path} is damaged, or is not an avf model") from None
