"""Rows that repeat each other's speech or have each other's alignments, as the manifest shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from avf.corpus.manifest import Row
from avf.corpus.repeats import ONE_ROW_ADVICE, shared_words, shifted
from avf.corpus.rows import CheckedRow
from avf.corpus.words import composed


def _by_content(rows: Sequence[CheckedRow]) -> Iterator[list[tuple[float, CheckedRow]]]:
    """The rows of each recording, with their starts on its clock, in order of time."""
    by_content: dict[object, list[tuple[float, CheckedRow]]] = defaultdict(list)
    for checked in rows:
        row = checked.row
        if checked.sound:
            by_content[checked.recording].append((checked.sound.start, checked))
        if checked.picture and (row.audio or not checked.sound):
            # Two speakers may share a picture, each with a microphone or with landmarks.
            whose = (row.speaker if row.audio else "", str(row.landmarks))
            by_content[checked.picture.file.identity, whose].append((checked.start, checked))
    for sharing in by_content.values():
        if len(sharing) > 1:
            yield sorted(sharing, key=lambda pair: pair[0])


def _in_one_group(first: CheckedRow, second: CheckedRow) -> bool:
    return first.row.group is not None and first.row.group == second.row.group


def _sources(checked: CheckedRow) -> tuple[object, ...]:
    picture = checked.picture.file.identity if checked.picture else None
    return checked.recording, picture, checked.row.features


def repeated_speech(rows: Sequence[CheckedRow]) -> tuple[list[str], dict[str, str]]:
    """Problems for speech that would sit on both sides of a split, and rows to leave out.

    A group stays on one side, so there a row is left out only if it would count a word twice.
    """
    problems: dict[str, str] = {}
    left_out: dict[str, str] = {}
    for sharing in _by_content(rows):
        for (first_start, first), (second_start, second) in pairwise(sharing):
            overlap = min(first_start + first.duration - second_start, second.duration)
            shorter = min(first.duration, second.duration)
            if overlap > shorter / 2 and not _in_one_group(first, second):
                problems[second.row.where] = (
                    f"the same recording as '{first.id}' ({first.row.where})"
                )
        by_id = {checked.id: checked for _, checked in sharing}
        spoken = {checked.id: shifted(checked.words, start) for start, checked in sharing}
        for first_id, second_id, word in shared_words(spoken):
            first, second = by_id[first_id], by_id[second_id]
            shared = f"'{word.text}' at {word.start:.1f} s is also in '{first_id}'"
            if not _in_one_group(first, second):
                problem = f"{shared} ({first.row.where}); {ONE_ROW_ADVICE}"
                problems.setdefault(second.row.where, problem)
            elif _sources(first) == _sources(second) and first_id not in left_out:
                left_out[second_id] = shared
    return [f"{where}: {problem}" for where, problem in problems.items()], left_out


def names_of(rows: Sequence[Row]) -> set[str]:
    """Those by which an alignment file may name a row: its id, speaker or recording."""
    return {
        composed(name) for row in rows for name in (row.id, row.speaker, Path(row.sound_file).stem)
    }


def misfiled_alignments(rows: Sequence[Row]) -> Iterator[tuple[str, bool]]:
    """Alignments that seem to be another row's, each with whether that is certain."""
    speakers = {row.speaker for row in rows}
    owners = {Path(file).stem: row for row in rows for file in (row.video, row.audio) if file}
    borrowed = defaultdict(list)
    for row in rows:
        path = Path(row.alignment or "")
        if not row.alignment or path.suffix.lower() == ".ctm":
            continue
        media = [Path(file) for file in (row.video, row.audio) if file]
        if path.stem in owners and path.stem not in [file.stem for file in media]:
            other = f"'{owners[path.stem].id}', speaker {owners[path.stem].speaker}"
            yield f"{row.where}: the alignment {path.name} is named after {other}", True
        elif path.parent.name in speakers - {row.speaker, *(file.parent.name for file in media)}:
            borrowed[row.speaker, path.parent].append(row)
    for (speaker, folder), misfiled in borrowed.items():
        # Some corpora misname their folders. Then the speaker's own folder lacks these files.
        names = [Path(row.alignment or "").name for row in misfiled]
        certain = all((folder.parent / speaker / name).exists() for name in names)
        whose = f"{len(misfiled)} of speaker {speaker}'s alignments"
        yield f"{misfiled[0].where}: {whose} are filed under speaker {folder.name}", certain
