"""The step that writes the page, its figures and tables as files, and the provenance."""

import json
import os
import platform
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from avf import archive
from avf.audio.encoders import Encoder
from avf.config import Config
from avf.corpus.decoded import Decoded
from avf.corpus.listings import Overview, Utterance, read_listing
from avf.corpus.survey import Survey
from avf.pipeline.code import installed_versions
from avf.pipeline.result_files import REPORT_FOLDERS, remove_results, write_result
from avf.pipeline.tables import csv_table, read_tables
from avf.report import prose
from avf.report.data_checks import Material, check_blocks
from avf.report.page import Block, Chapter, Table, file_stem, render
from avf.report.results import Results
from avf.report.style import figure_style
from avf.sweeps import Entry


def _of_study(paths: Sequence[Path], study: str) -> list[Path]:
    return [path for path in paths if path.parts[1] == study]


def _shown(value: object) -> str:
    """Files by name alone: the page may be passed on, and paths tell of people and machines."""
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    text = str(value["name"] if isinstance(value, dict) else value)
    return os.path.basename(text) if os.path.isabs(text) else text


def _setting_rows(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _setting_rows(item, f"{key}.{name}".lstrip("."))
    elif value is not None:
        yield key, _shown(value)


def _settings_block(
    config: dict[str, object], versions: list[tuple[str, str]], inputs: int
) -> Block:
    settings = pd.DataFrame(_setting_rows(config), columns=["Setting", "Value"])
    programs = pd.DataFrame(
        [(_shown(name), of) for name, of in versions], columns=["Program", "Version"]
    )
    text = f"provenance.json has these, and the SHA-256 digests of all {inputs:,} input files."
    tables = [
        Table("settings", settings, text_columns=2),
        Table("versions", programs, text_columns=2),
    ]
    return Block("Settings and versions", text, tables=tables, folded=True)


def _for_publication(chapters: list[Chapter]) -> dict[str, str | bytes]:
    """The content of figures/ and tables/, by path."""
    blocks = [block for chapter in chapters for block in chapter.blocks]
    pictures = [chapter.headline for chapter in chapters if chapter.headline]
    pictures += [picture for block in blocks for picture in block.pictures]
    files: dict[str, str | bytes] = {}
    taken: set[str] = set()
    for picture in pictures:
        stem = file_stem(picture.name, taken)
        files |= {f"figures/{stem}.{kind}": picture.files[kind] for kind in ("pdf", "png")}
    for table in (table for block in blocks for table in block.tables):
        stem = file_stem(table.name, set())
        files[f"tables/{stem}.csv"] = csv_table(table.cells.round(2))
        files[f"tables/{stem}.tex"] = table.latex()
    return files


def run(
    output: dict[str, Path],
    *,
    tables: list[Path],
    surveys: list[Path],
    overviews: list[Path],
    utterances: list[Path],
    sounds: list[Path],
    tracks: list[Path],
    alignments: list[Path],
    noises: list[Path],
    encoders: list[Path],
    input_digests: Path,
    config: dict[str, object],
    entries: dict[str, list[Entry]],
    versions: dict[str, str],
) -> None:
    """The inputs are those of all studies, in the config's order."""
    settings, inputs = Config.model_validate(config), read_listing(input_digests, dict[str, str])
    versions = versions | installed_versions() | {"python": platform.python_version()}
    pretrained = [archive.load(path, Encoder) for path in encoders]
    revisions = sorted({(each.name, each.revision) for each in pretrained})
    chapters, checks, methods = [], [], []
    for number, (name, section) in enumerate(settings.studies.items()):
        overview = read_listing(overviews[number], Overview)
        survey = archive.load(surveys[number], Survey)
        results = Results(
            section.study,
            settings,
            entries[name],
            read_tables(tables[number]),
            overview,
            survey,
            sees=bool(_of_study(tracks, name)),
        )
        listings = [read_listing(path, list[Utterance]) for path in _of_study(utterances, name)]
        material = Material(
            [row for listing in listings for row in listing],
            Decoded.from_files(*(_of_study(paths, name) for paths in (sounds, tracks, alignments))),
            _of_study(noises, name),
        )
        with figure_style():
            told = results.study.chapter(results)
            chapters.append(prose.summarised(results, told))
            checks += check_blocks(results, material)
        paragraph = prose.methods_paragraph(results, told, versions["avf"])
        methods.append(Block(results.study.title, paragraph))
    if checks:
        chapters.append(Chapter("checks", "Checks on the data", checks))
    methods.append(_settings_block(config, [*versions.items(), *revisions], len(inputs)))
    chapters.append(Chapter("methods", "Methods and provenance", methods))

    files = _for_publication(chapters)
    for name, content in files.items():
        write_result(Path(name), content)
    remove_results(lambda name: name.startswith(REPORT_FOLDERS) and name not in files)
    provenance = {"versions": versions, "seed": settings.seed, "config": config, "inputs": inputs}
    provenance["encoders"] = [{"name": name, "revision": of} for name, of in revisions]
    write_result(output["provenance"], json.dumps(provenance, indent=1, ensure_ascii=False))
    write_result(output["page"], render(chapters, versions["avf"]))
