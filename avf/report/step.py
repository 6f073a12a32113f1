"""The step that writes the page, its figures and tables as files, and the provenance."""

import json
import platform
import re
from collections.abc import Sequence
from pathlib import Path

from avf import archive
from avf.audio.encoders import Encoder
from avf.config import Config
from avf.corpus.decoded import Decoded
from avf.corpus.listings import Overview, Utterance, read_listing
from avf.corpus.survey import Survey
from avf.files import write_text
from avf.pipeline.code import installed_versions
from avf.pipeline.result_files import REPORT_FOLDERS, remove_results, write_result
from avf.pipeline.tables import csv_table, read_tables
from avf.report import FINDINGS, prose
from avf.report.data_checks import Material, check_blocks
from avf.report.findings import findings
from avf.report.page import Block, Chapter, render
from avf.report.provenance import settings_block
from avf.report.results import Results, StudyText
from avf.report.style import figure_style
from avf.sweeps import Entry


def _of_study(paths: Sequence[Path], study: str) -> list[Path]:
    return [path for path in paths if path.parts[1] == study]


def _file_stem(name: str, taken: set[str]) -> str:
    stem = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:80]
    while stem in taken:
        stem += "_"
    taken.add(stem)
    return stem


def _for_publication(chapters: list[Chapter]) -> dict[str, str | bytes]:
    """The content of figures/ and tables/, by path. Each picture and table gets its files' name."""
    blocks = [block for chapter in chapters for block in chapter.blocks]
    pictures = [chapter.headline for chapter in chapters if chapter.headline]
    pictures += [picture for block in blocks for picture in block.pictures]
    files: dict[str, str | bytes] = {}
    taken: set[str] = set()
    for picture in pictures:
        picture.name = _file_stem(picture.name, taken)
        files |= {f"figures/{picture.name}.{kind}": picture.files[kind] for kind in ("pdf", "png")}
    taken.clear()
    for table in (table for block in blocks for table in block.tables):
        table.name = _file_stem(table.name, taken)
        files[f"tables/{table.name}.csv"] = csv_table(table.spreadsheet())
        files |= {f"tables/{name}": text for name, text in table.latex_files().items()}
    return files


def _chapter(results: Results, told: StudyText) -> Chapter:
    return Chapter(
        name=results.study.name,
        title=results.study.title,
        blocks=told.blocks,
        findings=findings(results.tested),
        terms=told.terms,
        about=prose.about(results, told),
        marks=results.marks,
        headline=results.headline(),
    )


def _for_the_terminal(chapters: list[Chapter]) -> str:
    lines = []
    for chapter in (chapter for chapter in chapters if chapter.findings):
        lines.append(chapter.title + "".join(f" [{mark}]" for mark in chapter.marks))
        for finding in chapter.findings:
            lines.append(f"  {finding.question}: {finding.answer} {finding.caveat}".rstrip())
    return "\n".join(lines)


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
    modalities: dict[str, list[str]],
    versions: dict[str, str],
) -> None:
    """The inputs are those of all studies, in the config's order."""
    settings, inputs = Config.model_validate(config), read_listing(input_digests, dict[str, str])
    versions = versions | installed_versions() | {"python": platform.python_version()}
    pretrained = [archive.load(path, Encoder) for path in encoders]
    revisions = sorted({(each.name, each.revision) for each in pretrained})
    studies, chapters, checks, methods = [], [], [], []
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
            modalities=modalities[name],
        ).showing(settings.report.methods or ())
        studies.append(results.tested)
        listings = [read_listing(path, list[Utterance]) for path in _of_study(utterances, name)]
        material = Material(
            [row for listing in listings for row in listing],
            Decoded.from_files(*(_of_study(paths, name) for paths in (sounds, tracks, alignments))),
            _of_study(noises, name),
        )
        with figure_style():
            told = results.study.chapter(results)
            chapters.append(_chapter(results, told))
            checks += check_blocks(results, material)
        paragraph = prose.methods_paragraph(results.tested, told, versions["avf"])
        methods.append(Block(results.study.title, paragraph))
    if checks:
        chapters.append(Chapter("checks", "Checks on the data", checks))
    programs = [*versions.items(), *revisions]
    methods.append(settings_block(config, studies, programs, aligned=bool(alignments)))
    chapters.append(Chapter("methods", "Methods and provenance", methods))

    files = _for_publication(chapters)
    for name, content in files.items():
        write_result(Path(name), content)
    remove_results(lambda name: name.startswith(REPORT_FOLDERS) and name not in files)
    provenance = {"versions": versions, "seed": settings.seed, "config": config, "inputs": inputs}
    provenance["encoders"] = [{"name": name, "revision": of} for name, of in revisions]
    write_result(output["provenance"], json.dumps(provenance, indent=1, ensure_ascii=False))
    write_text(Path(FINDINGS), _for_the_terminal(chapters))
    write_result(output["page"], render(chapters, versions["avf"]))
