"""Final models on disk: an `.npz` archive with a format version. See docs/development.md."""

import zipfile
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from avf import archive
from avf.corpus.words import MAX_SECONDS, word_key
from avf.errors import AvfError
from avf.records import restore

# Raise it, and migrate in `read_model`, whenever a stored model would give other answers.
FORMAT_VERSION = 5
Model = TypeVar("Model")


def write_model(path: Path, study: str, model: object) -> None:
    header = {"format_version": FORMAT_VERSION, "study": study}
    archive.save_each(path, (header | vars(model)).items())


def find_model(results: Path, study: str) -> Path:
    for path in (results / "models" / f"{study}.npz", results / f"{study}.npz"):
        if path.is_file():
            return path
    raise AvfError(f"{results} holds no {study} model; first run a config with a '{study}' section")


def _recognition_from_format_1(stored: dict[str, Any]) -> None:
    stored["model"]["familiarities"] = {}
    stored["settings"] |= {"voiced": True, "strips_silence": False}


def _prominence_from_format_1(stored: dict[str, Any]) -> None:
    stored["band"] = None
    for scorer in stored["scorers"].values():  # its words had any apostrophe or hyphen
        keys = [word_key(word) for word in scorer["words"]]
        scorer["words"], rows = np.unique(keys, return_index=True)
        for name in ("means", "spreads"):
            scorer[name] = scorer[name][[*rows, -1]]


FROM_FORMAT_1 = {"recognition": _recognition_from_format_1, "prominence": _prominence_from_format_1}


def _from_format_2(stored: dict[str, Any]) -> None:
    stored["crop"] = {"framing": stored["settings"]["framing"], "mouth_side": 100}
    if stored["study"] == "recognition":
        stored["model"] |= {"synchrony": None, "gate": None}


def _prominence_from_format_4(stored: dict[str, Any]) -> None:
    """It had the scorers alone, and one regression for all words."""
    stored["svms"] = {"ranges": {}, "support": {}, "streams": {}}
    stored["history"] = {"words": np.array([""]), "values": np.zeros((2, 2))}
    stored["longest"] = stored["longest_pause"] = MAX_SECONDS
    for fusion in stored["fusions"].values():
        cues, old = len(fusion["cues"]), fusion["stack"]["weights"]
        by_summary = np.zeros((3, cues + 1))  # the history and the soft maximum had no weight
        by_summary[:2, :cues] = old[:-1].reshape(2, cues)
        weights = np.append(by_summary, [0, 0, old[-1]])  # nor had the word's place
        regression = {"weights": weights, "threshold": 0.0}
        fusion |= {"svms": [], "stack": {"known": regression, "unseen": regression}}


def read_model(path: Path, kind: type[Model]) -> Model:
    try:
        stored: dict[str, Any] = dict(archive.Archive(path))
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise AvfError(f"{path} has format {version}, newer than this avf reads; upgrade avf")
        if version == 1:
            FROM_FORMAT_1[stored["study"]](stored)
        if version <= 2:
            _from_format_2(stored)
        if version <= 4 and stored["study"] == "prominence":
            _prominence_from_format_4(stored)
        return restore(kind, stored)
    except (zipfile.BadZipFile, KeyError, ValueError):
        raise AvfError(f"{path} is damaged, or is not an avf model") from None
