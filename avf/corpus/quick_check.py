"""The check that a run begins with: manifest, files' headers, modalities, labels and folds.

It decodes nothing, and lists problems rather than raising the first.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from avf.config import DEMO
from avf.config_file import ConfigFile
from avf.corpus.checked import Corpus
from avf.corpus.file_cache import FileCache
from avf.corpus.grid import check_ideas, choose_grid
from avf.corpus.manifest import read_manifest
from avf.corpus.mix_ups import misfiled_alignments, names_of, repeated_speech
from avf.corpus.rows import check_row
from avf.corpus.screening import require_few_faults
from avf.corpus.tiers import TierNames
from avf.corpus.words import is_spoken, word_key
from avf.demo.rows import demo_rows, demo_speakers
from avf.errors import AvfError, ClipError, suggestion
from avf.extraction import fills
from avf.studies import STUDIES


@contextmanager
def listing_problems(corpus: Corpus) -> Iterator[None]:
    try:
        yield
    except AvfError as error:
        corpus.problems += error.problems


def _wanted_speakers(corpus: Corpus, speakers: Iterable[str]) -> set[str]:
    present = sorted(set(speakers))
    spelling = {name.casefold(): name for name in present}
    for name in present:
        if spelling[name.casefold()] != name:
            corpus.notes.append(f"'{name}' and '{spelling[name.casefold()]}' count as two speakers")
    for name in sorted(set(corpus.settings.speakers or ()) - set(present)):
        hint = suggestion(name, present)
        corpus.complain("speakers", f"no speaker '{name}' in the manifest; {hint}")
    return set(corpus.settings.speakers or present)


def _read_demo(corpus: Corpus) -> None:
    if corpus.settings.stored_features:
        corpus.complain("features", "the demo corpus has no stored features")
    speakers = demo_speakers(corpus.study, corpus.config)
    wanted = _wanted_speakers(corpus, speakers)
    for name in sorted(wanted & speakers.keys()):
        corpus.readable += demo_rows(speakers[name], corpus.study.name, corpus.files)
    corpus.row_count = len(corpus.readable)


def _read_manifest(corpus: Corpus) -> None:
    settings, files = corpus.settings, corpus.files
    manifest = read_manifest(Path(settings.corpus), list(settings.stored_features))
    files.source(settings.corpus)
    corpus.problems += manifest.problems
    corpus.notes += manifest.notes
    for problem, certain in misfiled_alignments(manifest.rows):
        (corpus.problems if certain else corpus.notes).append(problem)
    wanted = _wanted_speakers(corpus, (row.speaker for row in manifest.rows))
    rows = [row for row in manifest.rows if row.speaker in wanted]
    corpus.row_count = len(rows)
    files.read_ahead(file for row in rows for file in (row.video, row.audio) if file)
    names = names_of(rows)
    vocabulary = getattr(settings, "vocabulary", None) or ()
    odd_words = [word_key(word) for word in vocabulary if not is_spoken(word)]
    named = corpus.config.tiers
    tiers = TierNames(named.words, named.prominence, corpus.study.reads_marks)
    for row in rows:
        try:
            checked = check_row(row, files, settings.framing, names, odd_words, tiers=tiers)
            corpus.readable.append(checked)
        except ClipError as error:
            corpus.faults[row.id] = str(error)
        except AvfError as error:
            corpus.problems.append(f"{row.where}: {error}")


def _choose_rows(corpus: Corpus) -> None:
    problems, corpus.left_out = repeated_speech(corpus.readable)
    corpus.problems += problems
    needed = corpus.needs | set(corpus.settings.stored_features)
    for checked in corpus.readable:
        if missing := sorted(needed - checked.modalities):
            corpus.left_out[checked.id] = f"has no {missing[0]}, which the methods need"
        elif short := sorted(filter(checked.ends_early, corpus.needs)):
            corpus.faults[checked.id] = f"its {short[0]} ends before its last word"
        elif checked.id not in corpus.left_out:
            corpus.used.append(checked)


def _check_stored_features(corpus: Corpus) -> None:
    for name, feature in corpus.settings.stored_features.items():
        assert feature.rate
        width = None
        for checked in corpus.used:
            path, duration = checked.row.features[name], checked.duration
            try:
                frames, dimensions = corpus.files.feature_shape(path)
                if not fills(frames, feature.rate, duration):
                    seconds = frames / feature.rate
                    raise AvfError(
                        f"{path}: {frames} frames at {feature.rate:g} Hz last {seconds:.2f} s, "
                        f"but the utterance lasts {duration:.2f} s"
                    )
                width = width or dimensions
                if dimensions != width:
                    raise AvfError(f"{path}: {dimensions} dimensions, but other rows have {width}")
            except AvfError as error:
                corpus.problems.append(f"{checked.row.where}: {error}")


def _check_noises(corpus: Corpus) -> None:
    for noise in corpus.settings.noises:
        try:
            if noise.file:
                corpus.files.require_noise(noise.file)
        except AvfError as error:
            corpus.complain("noises", str(error))


def _check(corpus: Corpus) -> None:
    _check_noises(corpus)
    check_ideas(corpus)
    with listing_problems(corpus):
        if corpus.settings.corpus == DEMO:
            _read_demo(corpus)
        else:
            _read_manifest(corpus)
    if corpus.readable:
        choose_grid(corpus)
        _choose_rows(corpus)
        _check_stored_features(corpus)
    with listing_problems(corpus):
        require_few_faults(corpus.faults, corpus.row_count)
    with listing_problems(corpus):
        if corpus.config.face_model and "video" in corpus.needs:
            corpus.files.require_face_model(corpus.config.face_model)
        if corpus.used:
            corpus.study.label_items(corpus)
        elif corpus.readable:
            corpus.complain("corpus", "no row has all that the methods need")


def check_corpora(config_file: ConfigFile, files: FileCache) -> list[Corpus]:
    corpora = [Corpus(STUDIES[name], config_file, files) for name in config_file.config.studies]
    for corpus in corpora:
        _check(corpus)
    return corpora


def require_no_problems(corpora: Iterable[Corpus], *others: str) -> None:
    problems = [*others, *(problem for corpus in corpora for problem in corpus.problems)]
    if problems:
        raise AvfError(*dict.fromkeys(problems))
