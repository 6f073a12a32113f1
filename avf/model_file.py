"""Final models on disk: an `.npz` archive with a format version. See docs/results.md."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from avf import archive
from avf.corpus.words import word_key
from avf.errors import AvfError

# Raise it, and migrate in `read_model`, whenever a stored model would give other answers.
FORMAT_VERSION = 2


def write_model(path: Path, study: str, records: Mapping[str, Any]) -> None:
    archive.save(path, {"format_version": FORMAT_VERSION, "study": study, **records})


def find_model(results: Path, study: str) -> Path:
    for path in (results / "models" / f"{study}.npz", results / f"{study}.npz"):
        if path.is_file():
            return path
    raise AvfError(f"{results} holds no {study} model; first run a config with a '{study}' section")


def _from_format_1(model: dict[str, Any]) -> dict[str, Any]:
    if model["study"] == "recognition":
        model["model"]["familiarities"] = {}
        model["settings"] |= {"voiced": True, "strips_silence": False}
        return model
    model["band"] = None
    for scorer in model["scorers"].values():  # its words had any apostrophe or hyphen
        scorer["words"], rows = np.unique(list(map(word_key, scorer["words"])), return_index=True)
        for name in ("means", "spreads"):
            scorer[name] = scorer[name][[*rows, -1]]
    return model


def read_model(path: Path) -> dict[str, Any]:
    try:
        stored = archive.Archive(path)
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise AvfError(f"{path} has format {version}, newer than this avf reads; upgrade avf")
        return _from_format_1(dict(stored)) if version == 1 else dict(stored)
    except (zipfile.BadZipFile, KeyError, ValueError):
        raise AvfError(f"{path} is damaged, or is not an avf model") from None
