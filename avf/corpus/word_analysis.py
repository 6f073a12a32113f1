"""Any analysis of words, on new recordings of any length and on all cores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Protocol

import numpy as np

from avf.corpus.batches import Batch, batches_of, on_all_cores
from avf.corpus.decoded import Decoded, Fault
from avf.corpus.file_cache import FileCache
from avf.corpus.listings import PictureSpan
from avf.corpus.manifest import Row
from avf.corpus.mix_ups import misfiled_alignments, names_of
from avf.corpus.recording import Needs, Recording, find_face_model, recording_of
from avf.corpus.row_decoder import RowDecoder
from avf.corpus.rows import CheckedRow, check_row, spell_transcripts
from avf.corpus.screening import misfit
from avf.corpus.stretches import spans_of, stretches
from avf.corpus.tiers import TierNames
from avf.corpus.words import MAX_SECONDS, Word
from avf.errors import AvfError, ClipError

LONGEST_PART = 30  # seconds of a row that is too long to be one utterance
ENDS_EARLY = "ends before its last word"


class Analysis(Needs, Protocol):
    def __call__(self, recording: Recording, words: Sequence[Word]) -> np.ndarray:
        """(words, values). The words' times count from the recording's start."""


@dataclass
class WordOptions:
    """The tier that has the words; or the aligner's model and dictionary, and whether it checks."""

    tier: str | None = None
    model: str | None = None
    dictionary: str | None = None
    verify: bool = True


@dataclass
class Analysed:
    """The `words` count from the row's start. `values` is (words, values), NaN where unknown."""

    row: CheckedRow
    words: list[Word]
    values: np.ndarray
    notes: list[str] = field(default_factory=list)


def _part(row: CheckedRow, words: list[Word], start: float, end: float) -> CheckedRow:
    """From `start` to `end`, which count from the row's start."""
    name = f"{row.id} from {start:g} s"
    part = CheckedRow(
        replace(row.row, id=name, where=f"{row.row.where}, from {row.start + start:g} s"),
        row.start + start,
        row.start + end,
        words=[word._replace(start=word.start - start, end=word.end - start) for word in words],
    )
    part.track_ends = {modality: time - start for modality, time in row.track_ends.items()}
    if sound := row.sound:
        part.sound = replace(sound, id=name, start=sound.start + start, end=sound.start + end)
    if picture := row.picture:
        part.picture = PictureSpan(name, picture.file, part.start, part.end)
    return part


def _parts(row: CheckedRow) -> list[CheckedRow]:
    if row.duration <= MAX_SECONDS:
        return [row]
    found = stretches(spans_of(row.words), row.duration, LONGEST_PART)
    return [_part(row, row.words[words], start, end) for words, start, end in found]


def _analysed(row: CheckedRow, decoded: Decoded, analysis: Analysis) -> Analysed:
    if row.ends_early("audio"):
        decoded = replace(decoded, sounds={row.id: Fault(f"its sound {ENDS_EARLY}")})
    if row.ends_early("video"):
        decoded = replace(decoded, pictures={row.id: Fault(f"its picture {ENDS_EARLY}")})
    recording, words = recording_of(row, decoded, analysis), row.words
    if aligned := decoded.alignments.get(row.id):
        if isinstance(aligned, Fault):
            raise ClipError(f"{row.row.where}: {aligned.reason}")
        words = aligned.words
    elif recording.sound and (reason := misfit(recording.sound, words)):
        raise ClipError(f"{row.row.where}: {reason}")
    return Analysed(row, words, analysis(recording, words), recording.notes)


def _joined(
    row: CheckedRow, parts: list[CheckedRow], decoded: Decoded, analysis: Analysis
) -> Analysed | Fault:
    """A long row keeps its other parts if some fail."""
    done, problems = {}, []
    for part in parts:
        try:
            done[part.id] = _analysed(part, decoded, analysis)
        except ClipError as error:
            problems.append(str(error))
    if 2 * len(problems) > len(parts):
        return Fault(problems[0])
    if row.id in done:
        return done[row.id]
    width = next(iter(done.values())).values.shape[1]
    values = [
        done[part.id].values if part.id in done else np.full((len(part.words), width), np.nan)
        for part in parts
    ]
    # What holds for every part, such as a missing picture, is said once.
    causes = {note.partition(" s: ")[2]: note for each in done.values() for note in each.notes}
    notes = [*causes.values(), *(f"{problem}; its words are left empty" for problem in problems)]
    return Analysed(row, row.words, np.vstack(values), notes)


def _analysed_batch(batch: Batch, decode: RowDecoder, analysis: Analysis) -> list[Analysed | Fault]:
    results = []
    for rows in batch:
        parts = [_parts(row) for row in rows]
        decoded = decode(list(chain.from_iterable(parts)))
        for row, its_parts in zip(rows, parts, strict=True):
            results.append(_joined(row, its_parts, decoded, analysis))
    return results


def rows_with_words(
    rows: Sequence[Row], framing: str, options: WordOptions
) -> tuple[list[CheckedRow], dict[str, list[str]], list[str]]:
    """Those that have word times or a transcript to align; the lexicon; the others' problems."""
    files, checked, problems = FileCache(), [], []
    files.read_ahead(file for row in rows for file in (row.video, row.audio) if file)
    tiers, names = TierNames(options.tier, marks_wanted=False), names_of(rows)
    problems += [problem for problem, is_certain in misfiled_alignments(rows) if is_certain]
    if problems:
        raise AvfError(*problems)
    for row in rows:
        try:
            if not row.alignment and not row.transcript:
                raise AvfError("its words are unknown; give an alignment or a transcript")
            checked.append(check_row(row, files, framing, names, tiers=tiers, any_length=True))
        except AvfError as error:
            problems.append(f"{row.where}: {error}")
    lexicon, unspelt = spell_transcripts(checked, options.model, options.dictionary)
    usable = [row for row in checked if row.words or (row.sound and row.is_spelt_in(lexicon))]
    return usable, lexicon, problems + unspelt


def analyse_rows(
    rows: Sequence[CheckedRow],
    lexicon: dict[str, list[str]],
    analysis: Analysis,
    options: WordOptions,
    face_model: Path | None,
) -> Iterator[Analysed | Fault]:
    """For the first two results of `rows_with_words`. Rows of one recording come together."""
    if "video" not in analysis.modalities:
        rows = [replace(row, picture=None) for row in rows]
    pictures = [part.picture for row in rows for part in _parts(row) if part.picture]
    decode = RowDecoder(analysis.crop, None, lexicon, options.model, options.verify)
    decode.samples_suffice = analysis.band is None
    if analysis.crop.framing == "face" and not all(picture.landmarks for picture in pictures):
        decode.face_model = find_face_model(face_model)
    tasks = [partial(_analysed_batch, batch, decode, analysis) for batch in batches_of(rows)]
    return chain.from_iterable(on_all_cores(tasks))
