"""All that the rules need, fixed when a run begins. Cluster jobs read it, and probe no corpus."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from avf.config_file import ConfigFile
from avf.corpus.file_cache import FileCache
from avf.corpus.quick_check import check_corpora, require_no_problems
from avf.corpus.sources import Source
from avf.files import write_text
from avf.pipeline import CODE_DIGESTS, WORK
from avf.pipeline.code import Code, installed_versions, module_digests
from avf.pipeline.outline import Outline, outline_of
from avf.terminal import note_corpus

SNAPSHOT = f"{WORK}/run.json"
INPUT_DIGESTS = f"{WORK}/inputs.json"


@dataclass
class Snapshot:
    config: dict[str, object]
    outlines: dict[str, Outline]  # by study
    digests: dict[str, str]  # of each listing, by path
    face_model: Source | None
    aligner_model: Source | None


def take_snapshot(config_file: ConfigFile) -> tuple[Snapshot, dict[str, object]]:
    """Runs the quick check. Also gives the listings that jobs read, by path."""
    config = config_file.config
    check_code = Code(installed_versions()).digest("avf.corpus.quick_check")
    files = FileCache(Path(config.output, WORK, "facts.json"), check_code)
    outlines: dict[str, Outline] = {}
    listings: dict[str, object] = {}
    try:
        corpora = check_corpora(config_file, files)
        require_no_problems(corpora)
        for corpus in corpora:
            note_corpus(corpus.notes, corpus.faults | corpus.left_out)
            outlines[corpus.study.name], its_listings = outline_of(corpus)
            listings |= its_listings
        detects = any(outline.needs_detector for outline in outlines.values())
        face_model = files.source(config.face_model) if config.face_model and detects else None
        aligner_model = files.source(config.aligner.model) if config.aligner.model else None
    finally:
        files.save()
    listings[INPUT_DIGESTS] = files.digests()
    digests = {
        path: hashlib.sha256(repr(listing).encode()).hexdigest()[:20]
        for path, listing in listings.items()
    }
    return Snapshot(config.model_dump(), outlines, digests, face_model, aligner_model), listings


def write_snapshot(output: Path, snapshot: Snapshot, listings: dict[str, object]) -> None:
    for name, content in {**listings, SNAPSHOT: snapshot, CODE_DIGESTS: module_digests()}.items():
        path, text = output / name, json.dumps(content, default=vars)
        if not path.exists() or path.read_bytes() != text.encode():
            write_text(path, text)


def reserve_listings(output: Path, listings: dict[str, object]) -> None:
    """A dry run needs them to exist, and must not change those of a run that is going."""
    for path in (output / name for name in listings):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("a").close()
