"""`avf check`: the quick check that a run begins with, then a decoding of every clip."""

from collections.abc import Iterator
from pathlib import Path

from avf.commands.align import sound_requests
from avf.config import DEMO, Prominence
from avf.config_file import ConfigFile
from avf.corpus.aligner import Aligner
from avf.corpus.exclusions import require_few_faults
from avf.demo import speaker_name
from avf.errors import AvfError, suggestion
from avf.planning.corpus import Corpus, by_speaker, check_noises, hours
from avf.planning.facts import Facts
from avf.planning.jobs import Plan
from avf.planning.labels import untrainable_words
from avf.planning.whole import check_corpora, plan_studies
from avf.steps.align import align
from avf.steps.publish import require_ours
from avf.steps.sound import decode
from avf.steps.survey import Trace, kilohertz, survey
from avf.steps.track import track
from avf.steps.usable import Records, fault_of, words_of
from avf.terminal import Progress, note_corpus
from avf.video.model_file import fetch_face_model


def _decoded(corpus: Corpus) -> Iterator[tuple[str, Records]]:
    """Each clip's id and records, once for its sound and once for its picture."""
    config, framing = corpus.file.config, corpus.study.framing
    texts = {clip.row.id: clip.transcript for clip in corpus.clips if clip.transcript}
    texts = {name: words for name, words in texts.items() if set(words) <= set(corpus.lexicon)}
    aligner = (
        Aligner(corpus.lexicon, config.aligner.model, verify=config.aligner.verify)
        if texts
        else None
    )
    heard = [clip for clip in corpus.clips if "audio" in corpus.needs or not clip.words]
    for name, sound in decode(sound_requests(heard)):
        if aligner and name in texts:
            yield (
                name,
                {"sound": sound, "align": dict(align([(name, sound)], texts, aligner))[name]},
            )
        elif "audio" in corpus.needs or "fault" not in sound:
            yield name, {"sound": sound}
    if "video" in corpus.needs:
        seen = [clip.for_track() | {"file": clip.row.video} for clip in corpus.clips]
        detects = framing == "face" and not all(clip["landmarks"] for clip in seen)
        model = config.face_model or str(fetch_face_model()) if detects else None
        yield from ((name, {"track": record}) for name, record in track(seen, framing, model))


def _decode_all(corpus: Corpus) -> float | None:
    """Add what a run would find to the corpus's faults and problems. Returns its band."""
    progress, total = Progress("streams decoded"), len(corpus.clips) * max(len(corpus.needs), 1)
    clips = {
        name: clip.for_study(unit=corpus.unit.get(name, name))
        for clip in corpus.clips
        if (name := clip.row.id)
    }
    known, band = len(corpus.faults), None
    traces: dict[str, Trace] = {}
    try:
        for done, (name, records) in enumerate(_decoded(corpus), 1):
            words = words_of(clips[name], records)
            if fault := fault_of(records, words):
                corpus.faults.setdefault(name, fault)
            elif name not in traces:
                traces[name] = Trace.of(clips[name], words, records, heard="audio" in corpus.needs)
            progress(min(done, total), total)
        usable = [trace for name, trace in traces.items() if name not in corpus.faults]
        band, odd = survey(usable, corpus.study.band)
        corpus.faults |= odd
        if len(corpus.faults) > known:
            require_few_faults(corpus.faults, corpus.rows)
            if corpus.vocabulary and not corpus.problems:
                corpus.problems += untrainable_words(corpus)
    except AvfError as error:
        corpus.problems += error.problems
    return band


def _summary(corpus: Corpus, band: float | None) -> str:
    study = corpus.study
    clips = [clip for clip in corpus.clips if clip.row.id not in corpus.faults]
    labels = [x for clip in clips for x in corpus.labels.get(clip.row.id, ()) if x is not None]
    if isinstance(study, Prominence):
        items = f"{len(labels):,} words, {sum(labels):,} of them prominent"
    else:
        items = f"{len(labels):,} tokens of {len(corpus.vocabulary)} words"
    if band:
        items += f", sound up to {kilohertz(band)}"
    splits = (
        f"{len(corpus.folds)} folds" if corpus.folds else f"{getattr(study, 'repeats', 0)} splits"
    )
    return (
        f"{corpus.name}: {len(clips):,} of {corpus.rows:,} rows in use, "
        f"{len(by_speaker(clips))} speakers, {60 * hours(clips):.1f} min, {items}\n"
        f"  grid: {len(corpus.methods)} methods × {1 + len(study.noises) * len(study.snrs)} "
        f"conditions × {splits}"
    )


def _demo_problems(name: str, file: ConfigFile, facts: Facts) -> list[str]:
    """What can be told before the corpus is made."""
    corpus = Corpus(name, study := file.config.studies[name], file, facts)
    check_noises(corpus)
    present = [speaker_name(n + 1) for n in range(study.model_dump()["demo"]["speakers"])]
    for unknown in sorted(set(study.speakers or ()) - set(present)):
        corpus.complain("speakers", f"no speaker '{unknown}'; {suggestion(unknown, present)}")
    if study.split == "speakers" and (count := len(study.speakers or present)) < study.folds:
        corpus.complain("folds", f"{study.folds} folds, but only {count} speakers")
    return corpus.problems


def check_config(path: Path, *, quick: bool) -> None:
    file, facts, plan = ConfigFile(path), Facts(), Plan()
    corpora = check_corpora(file, facts, {})
    bands = {}
    for corpus in corpora:
        bands[corpus.name] = None if quick else _decode_all(corpus)
        note_corpus(corpus.notes, corpus.faults | corpus.left_out)
    demos = [name for name, study in file.config.studies.items() if study.corpus == DEMO]
    summaries = [f"{name}: the synthetic demo corpus, which the run makes" for name in demos]
    summaries += [_summary(corpus, bands[corpus.name]) for corpus in corpora if corpus.rows]
    print(*summaries, sep="\n", flush=True)
    problems = [problem for name in demos for problem in _demo_problems(name, file, facts)]
    try:
        require_ours(Path(file.config.output))
    except AvfError as error:
        problems += error.problems
    if problems:
        raise AvfError(*problems, *(problem for corpus in corpora for problem in corpus.problems))
    plan_studies(plan, file, facts, corpora)
    print("No problems." if demos else f"No problems. A first run has {len(plan.jobs):,} jobs.")
