"""The report's tables of the settings that applied, and of the programs' versions."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from avf.config import DEMO
from avf.report.page import Block
from avf.report.results import Results
from avf.report.table import Table


def _shown(value: object) -> str:
    """Files by name alone: the page may be passed on, and paths tell of people and machines."""
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    text = str(value["name"] if isinstance(value, dict) else value)
    return os.path.basename(text) if os.path.isabs(text) else text


def _rows(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _rows(item, f"{key}.{name}".lstrip("."))
    elif value not in (None, []):
        yield key, _shown(value)


def _idle_settings(results: Results) -> set[str]:
    """Those of a study's keys that played no part in this run."""
    settings, is_demo = results.settings, results.settings.corpus == DEMO
    used = {key for name in results.methods for key in results.method_table[name].settings}
    applies = {
        "demo": is_demo,
        "synthetic": settings.synthetic and not is_demo,
        "snrs": bool(results.noises),
        "folds": settings.split != "manifest" and bool(results.overview.folds),
        "min_kappa": bool(results.overview.agreement),
        **dict.fromkeys(["repeats", "test_share"], not results.overview.folds),
        "framing": results.sees,
        **{key: key in used for key in settings.sweepable},
    }
    return {key for key, does in applies.items() if not does}


def settings_block(
    config: Mapping[str, Any],
    studies: Sequence[Results],
    versions: list[tuple[str, str]],
    *,
    aligned: bool,
) -> Block:
    """`aligned` says whether the aligner had work."""
    applied = dict(config)
    if not aligned:
        del applied["aligner"]
    if not any(each.sees and each.settings.framing == "face" for each in studies):
        del applied["face_model"]
    for results in studies:
        idle, section = _idle_settings(results), config[results.study.name]
        applied[results.study.name] = {key: section[key] for key in section if key not in idle}
    settings = pd.DataFrame(_rows(applied), columns=["Setting", "Value"])
    programs = pd.DataFrame(
        [(_shown(name), version) for name, version in versions], columns=["Program", "Version"]
    )
    names = {each.title(name): name for each in studies for name in each.looks}
    methods = pd.DataFrame(names.items(), columns=["Method", "Name"])
    tables = [
        Table("names", "The methods' names in configs and result files.", methods, text_columns=2),
        Table("settings", "The settings of this run.", settings, text_columns=2),
        Table("versions", "The programs of this run.", programs, text_columns=2),
    ]
    text = "The provenance also has every input file's SHA-256 digest."
    return Block("Names, settings and versions", text, [], tables, ["provenance.json"], folded=True)
