"""A whole run: the demo corpora if any, the quick check, both studies, report and publication."""

import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from avf import __version__
from avf.config import DEMO, Prominence, Recognition
from avf.config_file import ConfigFile
from avf.errors import AvfError
from avf.planning.code import LIBRARIES, library_version
from avf.planning.corpus import Corpus, by_speaker, open_corpus
from avf.planning.facts import Facts
from avf.planning.jobs import Job, Plan, Source
from avf.planning.labels import label_tokens, label_words
from avf.planning.prominence import ProminenceJobs
from avf.planning.recognition import RecognitionJobs

MAX_JOBS = 100_000


def plan_demos(plan: Plan, file: ConfigFile) -> dict[str, Job]:
    """The job that writes each demo corpus's manifest."""
    manifests = {}
    for name, study in file.config.studies.items():
        if study.corpus == DEMO:
            size = study.model_dump()["demo"]
            speakers = [
                plan.add(
                    "demo_speaker",
                    {"study": name, "speaker": number},
                    study=name,
                    number=number,
                    size={key: value for key, value in size.items() if key != "speakers"},
                    framing=study.framing,
                    seed=file.config.seed,
                )
                for number in range(1, size["speakers"] + 1)
            ]
            manifests[name] = plan.add(
                "demo_manifest", {"study": name}, 0, ".csv", speakers=speakers
            )
    return manifests


def check_corpora(file: ConfigFile, facts: Facts, demos: Mapping[str, Path]) -> list[Corpus]:
    """The quick check of each study whose manifest is there. Problems are listed, not raised."""
    corpora = []
    for name, study in file.config.studies.items():
        if manifest := demos.get(name) if study.corpus == DEMO else Path(study.corpus):
            corpus = open_corpus(name, manifest, file, facts)
            corpora.append(corpus)
            try:
                if file.config.face_model and "video" in corpus.needs:
                    facts.get("face_model", file.config.face_model)
                if corpus.readable and not corpus.clips:
                    corpus.complain("corpus", "no row has all that the methods need")
                elif corpus.clips and isinstance(study, Recognition):
                    label_tokens(corpus, study)
                elif corpus.clips and isinstance(study, Prominence):
                    label_words(corpus, study)
            except AvfError as error:
                corpus.problems += error.problems
    return corpora


def _facts_for_report(corpus: Corpus, jobs: RecognitionJobs | ProminenceJobs) -> dict[str, Any]:
    """What the report shows of a corpus, with one utterance as its example."""
    speakers, table = by_speaker(corpus.clips), corpus.study.method_table()
    first = next(iter(speakers.values()))
    return {
        "tables": jobs.tables(),
        "titles": {name: table[name].title for name in corpus.methods},
        "rows": corpus.rows,
        "folds": len(corpus.folds),
        "vocabulary": corpus.vocabulary,
        "used": {name: [clip.row.id for clip in clips] for name, clips in speakers.items()},
        "tracks": jobs.media.of("track"),
        "example": {
            "clips": [clip.for_study() for clip in first[:5]],
            "media": jobs.media.jobs[first[0].row.speaker],
        },
        "survey": jobs.survey(),
        "conditions": [condition._asdict() for condition in jobs.media.conditions],
    }


def plan_studies(plan: Plan, file: ConfigFile, facts: Facts, corpora: list[Corpus]) -> Job:
    """Add every job, and return the last one."""
    if problems := [problem for corpus in corpora for problem in corpus.problems]:
        raise AvfError(*dict.fromkeys(problems))
    studies: dict[str, Any] = {}
    copies: dict[str, Job | Source] = {}
    for corpus in corpora:
        planner: Any = RecognitionJobs if corpus.name == "recognition" else ProminenceJobs
        jobs = planner(plan, corpus, corpus.study)
        studies[corpus.name] = _facts_for_report(corpus, jobs)
        if model := jobs.final_model():
            copies[f"models/{corpus.name}.npz"] = model
            if jobs.media.face_model:
                copies["models/face.onnx"] = jobs.media.face_model
    if len(plan.jobs) > MAX_JOBS:
        raise AvfError(f"{file.path}: {len(plan.jobs):,} jobs are over the limit of {MAX_JOBS:,}")
    libraries = {name: library_version(name) for name in sorted([*LIBRARIES.values(), "snakemake"])}
    for path in (file.config.aligner.dictionary, getattr(file.config.recognition, "lexicon", None)):
        if path:
            facts.source(path)
    provenance = {
        "versions": {"avf": __version__, "python": platform.python_version(), **libraries},
        "seed": file.config.seed,
        "config": file.config.model_dump(exclude={"output"}),
        "inputs": facts.digests(),
    }
    report = plan.add("report", {}, 0, ".zip", studies=studies, provenance=provenance)
    bundles = [*(study["tables"] for study in studies.values()), report]
    return plan.add("publish", {}, 0, ".json", bundles=bundles, copies=copies)
