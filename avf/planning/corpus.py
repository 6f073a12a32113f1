"""The quick check that both studies share: manifest, files, modalities and folds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from avf.config import Study
from avf.config_file import ConfigFile
from avf.corpus.exclusions import require_few_faults
from avf.corpus.lexicon import unknown_word_advice
from avf.corpus.manifest import Row, read_manifest
from avf.corpus.transcripts import Speller
from avf.corpus.words import composed, is_spoken, word_key
from avf.errors import AvfError, ClipError, suggestion
from avf.evaluation.splits import deal, linked_units
from avf.planning.clips import Clip, inspect_row, misfiled_alignments, repeated_speech
from avf.planning.facts import Facts

NEVER_TESTED = "train"


@dataclass
class Corpus:
    """`readable` are all clips that open, and `clips` those that the study uses."""

    name: str
    study: Study
    file: ConfigFile
    facts: Facts
    rows: int = 0
    readable: list[Clip] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    clean_only: list[str] = field(default_factory=list)  # methods that cannot hear noise
    available: set[str] = field(default_factory=set)
    needs: set[str] = field(default_factory=set)
    lexicon: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, list[Any]] = field(default_factory=dict)  # by id, one per word
    unit: dict[str, str] = field(default_factory=dict)
    fold: dict[str, str] = field(default_factory=dict)
    folds: list[str] = field(default_factory=list)
    vocabulary: list[str] = field(default_factory=list)
    kappa: list[list[Any]] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def complain(self, key: str, cause: str) -> None:
        self.problems.append(f"{self.file.where(self.name, key)}: {self.name}.{key}: {cause}")

    def keep_labelled(self) -> None:
        self.clips = [clip for clip in self.clips if clip.row.id in self.labels]

    def for_study(self, clips: Sequence[Clip]) -> list[dict[str, Any]]:
        return [
            clip.for_study(labels=self.labels[name], unit=self.unit[name], fold=self.fold.get(name))
            for clip in clips
            if (name := clip.row.id)
        ]


def by_speaker(clips: Sequence[Clip]) -> dict[str, list[Clip]]:
    grouped = defaultdict(list)
    for clip in clips:
        grouped[clip.row.speaker].append(clip)
    return dict(sorted(grouped.items()))


def hours(clips: Sequence[Clip]) -> float:
    return round(sum(clip.end - clip.start for clip in clips) / 3600, 3)


def _read_rows(corpus: Corpus, manifest: Path) -> list[Row]:
    read = read_manifest(manifest, list(corpus.study.features))
    corpus.facts.source(str(manifest))
    corpus.problems += read.problems
    corpus.notes += read.notes
    for problem, certain in misfiled_alignments(read.rows):
        (corpus.problems if certain else corpus.notes).append(problem)
    present = sorted({row.speaker for row in read.rows})
    spelling = {name.casefold(): name for name in present}
    for name in (name for name in present if spelling[name.casefold()] != name):
        corpus.notes.append(f"'{name}' and '{spelling[name.casefold()]}' count as two speakers")
    for name in sorted(set(corpus.study.speakers or ()) - set(present)):
        corpus.complain(
            "speakers", f"no speaker '{name}' in the manifest; {suggestion(name, present)}"
        )
    wanted = set(corpus.study.speakers or present)
    return [row for row in read.rows if row.speaker in wanted]


def _choose_methods(corpus: Corpus) -> None:
    table, study = corpus.study.method_table(), corpus.study
    counts = Counter(name for clip in corpus.readable for name in clip.modalities)
    corpus.available = {m for m in ("audio", "video") if 2 * counts[m] >= len(corpus.readable)}
    allowed = [name for name, method in table.items() if method.needs <= corpus.available]
    corpus.methods = [name for name in table if name in (study.methods or allowed)]
    for name in corpus.methods:
        corpus.needs |= corpus.available if name == "robust" else table[name].needs
        if missing := [modality for modality in table[name].needs if not counts[modality]]:
            corpus.complain("methods", f"'{name}' needs {missing[0]}, which the corpus lacks")
    for clip in corpus.readable:
        if missing := sorted((corpus.needs | set(study.features)) - clip.modalities):
            corpus.left_out[clip.row.id] = f"has no {missing[0]}, which the methods need"
        elif short := [modality for modality in sorted(corpus.needs) if clip.ends_early(modality)]:
            corpus.faults[clip.row.id] = f"its {short[0]} ends before its last word"
        elif clip.row.id not in corpus.left_out:
            corpus.clips.append(clip)


def _find_clean_only(corpus: Corpus) -> None:
    """Stored features stay the same in noise, which is right only if they are of the picture."""
    study, table = corpus.study, corpus.study.method_table()
    for name, settings in study.features.items():
        methods = [method for method in corpus.methods if table[method].feature == name]
        if settings.modality != "video" and methods:
            corpus.clean_only += methods
            if study.noises and study.snrs:
                advice = "; if they are of the picture alone, give them 'modality: video'"
                corpus.notes.append(
                    f"the stored features '{name}' cannot hear noise, so their methods are tested "
                    f"on clean speech only{'' if settings.modality else advice}"
                )


def _check_own_features(corpus: Corpus) -> None:
    for name, settings in corpus.study.features.items():
        width = None
        for clip in corpus.clips:
            path, duration = clip.row.features[name], clip.end - clip.start
            try:
                frames, dimensions = corpus.facts.get("features", path)
                if (
                    abs(frames / settings.rate - duration)
                    > 0.1 + 2 / settings.rate + 0.02 * duration
                ):
                    lasting = (
                        f"{frames} frames at {settings.rate:g} Hz last "
                        f"{frames / settings.rate:.2f} s"
                    )
                    raise AvfError(f"{path}: {lasting}, but the utterance lasts {duration:.2f} s")
                if dimensions != (width := width or dimensions):
                    raise AvfError(f"{path}: {dimensions} dimensions, but other rows have {width}")
            except AvfError as error:
                corpus.problems.append(f"{clip.row.where}: {error}")


def check_noises(corpus: Corpus) -> None:
    for noise in corpus.study.noises:
        try:
            if noise.file:
                corpus.facts.get("noise", noise.file)
        except AvfError as error:
            corpus.complain("noises", str(error))


def open_corpus(name: str, manifest: Path, file: ConfigFile, facts: Facts) -> Corpus:
    corpus = Corpus(name, file.config.studies[name], file, facts)
    check_noises(corpus)
    try:
        rows = _read_rows(corpus, manifest)
        corpus.rows = len(rows)
        facts.read_ahead(file for row in rows for file in (row.video, row.audio) if file)
        known = {own for row in rows for own in (row.id, row.speaker, Path(row.sound_file).stem)}
        known = set(map(composed, known))
        vocabulary = getattr(corpus.study, "vocabulary", None) or ()
        odd_words = [word_key(word) for word in vocabulary if not is_spoken(word)]
        for row in rows:
            try:
                corpus.readable.append(
                    inspect_row(row, facts, corpus.study.framing, known, odd_words)
                )
            except ClipError as error:
                corpus.faults[row.id] = str(error)
            except AvfError as error:
                corpus.problems.append(f"{row.where}: {error}")
    except AvfError as error:
        corpus.problems += error.problems
    if corpus.readable:
        problems, corpus.left_out = repeated_speech(corpus.readable)
        corpus.problems += problems
        _choose_methods(corpus)
        _find_clean_only(corpus)
        _check_own_features(corpus)
    try:
        require_few_faults(corpus.faults, corpus.rows)
    except AvfError as error:
        corpus.problems += error.problems
    return corpus


def spell_transcripts(
    clips: Sequence[Clip],
    option: str,
    model: str | None,
    dictionary: str | None,
    vocabulary: Sequence[str] = (),
) -> tuple[dict[str, list[str]], list[str]]:
    """Give the clips without word times their `transcript`. Returns the lexicon and problems."""
    typed = [(clip, text) for clip in clips if not clip.words and (text := clip.row.transcript)]
    if not typed:
        return {}, []
    texts = (text for _, text in typed)
    speller = Speller(texts, vocabulary, dictionary, english=not model)
    problems: list[str] = []
    unknown: set[str] = set()
    for clip, text in typed:
        try:
            clip.transcript = speller.words(text)
            if not clip.transcript:
                raise AvfError("the transcript has no words")
            if not clip.sound:
                raise AvfError("a transcript needs sound to be aligned to")
        except AvfError as error:
            problems.append(f"{clip.row.where}: {error}")
        for word in sorted(set(clip.transcript or ()) - speller.lexicon.keys() - unknown):
            unknown.add(word)
            problems.append(f"{clip.row.where}: {unknown_word_advice(word, option)}")
    return speller.lexicon, problems


def assign_units(corpus: Corpus) -> None:
    rows = [clip.row for clip in corpus.clips]
    units = linked_units([row.id for row in rows], [row.group for row in rows])
    corpus.unit = {row.id: unit for row, unit in zip(rows, units, strict=True)}


def assign_folds(corpus: Corpus, strata: Sequence[Any]) -> None:
    study, rows = corpus.study, [clip.row for clip in corpus.clips]
    units = [corpus.unit[row.id] for row in rows]
    if study.split == "manifest":
        folds = [
            NEVER_TESTED if (r.fold or "").lower() == NEVER_TESTED else r.fold or "" for r in rows
        ]
        fold_of_unit: dict[str, str] = {}
        for row, unit, fold in zip(rows, units, folds, strict=True):
            if not fold:
                corpus.problems.append(f"{row.where}: 'split: manifest' needs a fold in every row")
            elif fold_of_unit.setdefault(unit, fold) != fold:
                corpus.problems.append(f"{row.where}: the group '{row.group}' spans several folds")
        if len(set(folds)) < 2:
            corpus.complain("split", "the fold column needs two values, such as train and test")
    else:
        if study.split == "speakers":
            units, strata = linked_units([row.speaker for row in rows], units), [0] * len(rows)
        if (count := len(set(units))) < study.folds:
            linked = " (those that share a group count once)" * any(row.group for row in rows)
            advice = "; lower it, or use 'split: utterances'" * (study.split == "speakers")
            corpus.complain(
                "folds", f"{study.folds} folds, but only {count} {study.split}{linked}{advice}"
            )
        folds = [str(k + 1) for k in deal(units, strata, study.folds, corpus.file.config.seed)]
    corpus.fold = {row.id: fold for row, fold in zip(rows, folds, strict=True)}
    corpus.folds = sorted(set(folds) - {NEVER_TESTED}, key=lambda fold: (len(fold), fold))
