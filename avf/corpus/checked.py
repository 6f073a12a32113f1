"""A study's corpus as the quick check knows it, with its units and folds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from avf.config import Config, StudySettings
from avf.config_file import ConfigFile
from avf.corpus.file_cache import FileCache
from avf.corpus.listings import SpeakerAgreement, Utterance
from avf.corpus.rows import CheckedRow
from avf.corpus.sources import Source
from avf.evaluation.splits import deal_folds, linked_units
from avf.plugins.loading import OwnCode
from avf.studies import Study
from avf.sweeps import Entry

NEVER_TESTED = "train"


@dataclass
class Corpus:
    """`readable` are all rows that open, and `used` those that the study uses.

    `labels`, `unit`, `fold`, `faults` and `left_out` are by id. Faults are what is wrong with a
    clip; other rows are left out because the study has no use for them.
    """

    study: Study
    config_file: ConfigFile
    files: FileCache
    row_count: int = 0
    readable: list[CheckedRow] = field(default_factory=list)
    used: list[CheckedRow] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    modalities: list[str] = field(default_factory=list)  # that half of the rows have
    needs: set[str] = field(default_factory=set)  # the modalities that the methods use
    own_code: dict[str, OwnCode] = field(default_factory=dict)  # by the function's location
    encoder_folders: dict[str, Source] = field(default_factory=dict)  # by path
    grammars: dict[str, Source] = field(default_factory=dict)  # likewise
    lexicon: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, list[int | None]] = field(default_factory=dict)  # one for each word
    unit: dict[str, str] = field(default_factory=dict)
    fold: dict[str, str] = field(default_factory=dict)
    folds: list[str] = field(default_factory=list)
    vocabulary: list[str] = field(default_factory=list)
    # For each lexicon, or "": the phones of each word, if it has them all.
    phones: dict[str, list[int] | None] = field(default_factory=dict)
    agreement: list[SpeakerAgreement] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def config(self) -> Config:
        return self.config_file.config

    @property
    def settings(self) -> StudySettings:
        return self.config.studies[self.study.name]

    def complain(self, key: str, cause: str) -> None:
        """Add a problem with one of the study's settings, by its dotted `key`."""
        name = self.study.name
        where = self.config_file.where(name, *key.split("."))
        self.problems.append(f"{where}: {name}.{key}: {cause}")

    def keep_labelled(self) -> None:
        self.used = [checked for checked in self.used if checked.id in self.labels]

    def utterance(self, checked: CheckedRow) -> Utterance:
        return Utterance(
            id=checked.id,
            speaker=checked.row.speaker,
            unit=self.unit.get(checked.id, checked.id),
            fold=self.fold.get(checked.id, ""),
            start=checked.start,
            duration=checked.duration,
            words=[word._replace(levels={}) for word in checked.words],
            sentence=checked.sentence,
            labels=self.labels.get(checked.id, []),
            file_name=Path(checked.row.sound_file).name,
            recording=checked.recording,
            sound_start=checked.sound.start if checked.sound else checked.start,
        )

    def needs_sound(self, rows: Iterable[CheckedRow]) -> bool:
        """The sound also says where the words are, whichever methods are in the grid."""
        return "audio" in self.needs or any(checked.sound and not checked.words for checked in rows)

    def needs_detector(self, rows: Iterable[CheckedRow]) -> bool:
        unmarked = any(checked.picture and not checked.picture.landmarks for checked in rows)
        return "video" in self.needs and self.settings.framing == "face" and unmarked

    def assign_units(self) -> None:
        ids = [checked.id for checked in self.used]
        units = linked_units(ids, [checked.row.group for checked in self.used])
        self.unit = dict(zip(ids, units, strict=True))

    def assign_folds(self, strata: Sequence[int]) -> None:
        """`strata` has a class for each used row, which the folds share evenly."""
        given = self.settings.split == "manifest"
        folds = self._folds_from_manifest() if given else self._dealt_folds(strata)
        self.fold = {checked.id: fold for checked, fold in zip(self.used, folds, strict=True)}
        self.folds = sorted(set(folds) - {NEVER_TESTED}, key=lambda fold: (len(fold), fold))

    def _folds_from_manifest(self) -> list[str]:
        folds: list[str] = []
        fold_of_unit: dict[str, str] = {}
        for row in (checked.row for checked in self.used):
            fold = row.fold or ""
            folds.append(NEVER_TESTED if fold.lower() == NEVER_TESTED else fold)
            if not fold:
                self.problems.append(f"{row.where}: 'split: manifest' needs a fold in every row")
            elif fold_of_unit.setdefault(self.unit[row.id], folds[-1]) != folds[-1]:
                self.problems.append(f"{row.where}: the group '{row.group}' spans several folds")
        if len(set(folds)) < 2:
            self.complain("split", "the fold column needs two values, such as train and test")
        return folds

    def _dealt_folds(self, strata: Sequence[int]) -> list[str]:
        split, wanted = self.settings.split, self.settings.folds
        units = [self.unit[checked.id] for checked in self.used]
        if split == "speakers":
            units = linked_units([checked.row.speaker for checked in self.used], units)
            strata = [0] * len(units)
        if (count := len(set(units))) < wanted:
            cause = f"{wanted} folds, but only {count} {split}"
            if any(checked.row.group for checked in self.used):
                cause += " (those that share a group count once)"
            if split == "speakers":
                cause += "; lower it, or use 'split: utterances'"
            self.complain("folds", cause)
        return [str(fold + 1) for fold in deal_folds(units, strata, wanted, self.config.seed)]


def by_speaker(rows: Iterable[CheckedRow]) -> dict[str, list[CheckedRow]]:
    grouped = defaultdict(list)
    for checked in rows:
        grouped[checked.row.speaker].append(checked)
    return dict(sorted(grouped.items()))


def hours(rows: Iterable[CheckedRow]) -> float:
    return sum(checked.duration for checked in rows) / 3600
