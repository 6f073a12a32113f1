"""The page, its figures and tables as files, the list of exclusions and the provenance."""

import json
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from avf.archive import Archive
from avf.report import prose
from avf.report.page import Block, Chapter, Table, file_stem, render
from avf.report.prominence import prominence_blocks
from avf.report.recognition import recognition_blocks
from avf.report.results import Results
from avf.report.style import figure_style
from avf.steps import bundle
from avf.steps.data_checks import check_blocks, tracking_table

CHAPTERS = {
    "recognition": ("Word recognition", recognition_blocks),
    "prominence": ("Word prominence", prominence_blocks),
}


def _settings(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Files by name alone: the page may be passed on, and paths tell of people and machines."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _settings(item, f"{key}.{name}".lstrip("."))
    elif value is not None:
        items = [
            item["name"] if isinstance(item, dict) else item
            for item in (value if isinstance(value, list) else [value])
        ]
        yield (
            key,
            ", ".join(
                os.path.basename(item) if os.path.isabs(str(item)) else str(item) for item in items
            ),
        )


def _provenance(studies: list[Results], provenance: dict[str, Any]) -> Chapter:
    version = provenance["versions"]["avf"]
    blocks = [
        Block(CHAPTERS[own.name][0], prose.methods_paragraph(own, version)) for own in studies
    ]
    settings = pd.DataFrame(_settings(provenance["config"]), columns=["Setting", "Value"])
    versions = pd.DataFrame(provenance["versions"].items(), columns=["Program", "Version"])
    text = (
        f"provenance.json has these, and the SHA-256 digests of all {len(provenance['inputs']):,} "
        "input files."
    )
    tables = [
        Table("settings", settings, text_columns=2),
        Table("versions", versions, text_columns=2),
    ]
    blocks.append(Block("Settings and versions", text, tables=tables, folded=True))
    return Chapter("methods", "Methods and provenance", blocks)


def _add_for_publication(files: zipfile.ZipFile, chapters: list[Chapter]) -> None:
    blocks = [block for chapter in chapters for block in chapter.blocks]
    taken: set[str] = set()
    for picture in [
        *(c.headline for c in chapters if c.headline),
        *(p for b in blocks for p in b.pictures),
    ]:
        stem = file_stem(picture.name, taken)
        for kind in ("pdf", "png"):
            files.writestr(f"figures/{stem}.{kind}", picture.files[kind])
    for table in (table for block in blocks for table in block.tables):
        stem = file_stem(table.name, set())
        files.writestr(f"tables/{stem}.csv", bundle.as_csv(table.cells.round(2)))
        files.writestr(f"tables/{stem}.tex", table.latex())


def run(output: Path, studies: dict[str, dict[str, Any]], provenance: dict[str, Any]) -> None:
    results = [
        Results(
            name,
            bundle.read_tables(own["tables"]),
            own,
            provenance["config"],
            Archive(own["survey"])["band"],
        )
        for name, own in studies.items()
    ]
    chapters, checks, tracked = [], [], {}
    with figure_style():
        for own in results:
            title, blocks = CHAPTERS[own.name]
            summary = prose.findings(own), prose.about(own), prose.marks(own), own.headline()
            chapters.append(Chapter(own.name, title, blocks(own), *summary))
            tracked[own.name] = tracking_table(own)
            checks += check_blocks(own, title, tracked[own.name])
    chapters += [Chapter("checks", "Checks on the data", checks)] * bool(checks)
    chapters.append(_provenance(results, provenance))
    excluded = pd.concat([own.tables["excluded"].assign(study=own.name) for own in results])
    with bundle.writing(output) as files:
        files.writestr("report.html", render(chapters, provenance["versions"]["avf"]))
        files.writestr("excluded.csv", bundle.as_csv(excluded.sort_values(["study", "id"])))
        files.writestr("provenance.json", json.dumps(provenance, indent=1, ensure_ascii=False))
        for name, table in tracked.items():
            if len(table):
                files.writestr(f"{name}/tracking.csv", bundle.as_csv(table.round(3)))
        _add_for_publication(files, chapters)
