"""`avf prominence`."""

import math
import sys
from itertools import count
from pathlib import Path

import numpy as np

from avf.commands.align import file_name
from avf.commands.apply import textgrid_names
from avf.commands.word_tables import analysed_rows, manifest_rows
from avf.corpus.manifest import Row
from avf.corpus.stretches import spans_of
from avf.corpus.textgrids import Tier, interval_tier, tiers_text
from avf.corpus.tiers import READERS
from avf.corpus.word_analysis import Analysed, WordOptions, rows_with_words
from avf.errors import AvfError
from avf.files import csv_text, write_new
from avf.prominence.measures import cells
from avf.prominence.rater import ClipFinder, Rater

MANIFESTS = (".csv", ".tsv")
COLUMNS = ["word", "start", "end", "probability", "prominent", "file"]


def _users_tiers(row: Row) -> list[Tier]:
    """Those of its alignment file, less ELAN's annotations without times."""
    path = Path(row.alignment or "")
    tiers = READERS[path.suffix.lower()](path) if path.suffix.lower() in READERS else []
    for tier in tiers:
        tier.intervals = sorted(i for i in tier.intervals if not math.isnan(i.start + i.end))
    return tiers


def _textgrid(rows: list[Analysed]) -> str:
    """No tier of the user's is replaced: where a name is taken, the new tier gets a number."""
    tiers = _users_tiers(rows[0].row.row)
    taken = {tier.name.casefold() for tier in tiers}
    spans = np.vstack([each.row.start + spans_of(each.words) for each in rows]).round(6)
    probabilities, decisions = np.vstack([each.values for each in rows]).T
    words = [word.text for each in rows for word in each.words]
    texts = {} if "words" in taken else {"words": words}
    texts["probability"] = ["" if np.isnan(each) else f"{each:.3f}" for each in probabilities]
    texts["prominent"] = ["" if np.isnan(each) else f"{each:.0f}" for each in decisions]
    for wanted, labels in texts.items():
        names = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
        entries = zip(*spans.T.tolist(), labels, strict=True)
        tiers.append(interval_tier(next(name for name in names if name not in taken), entries))
    return tiers_text(tiers, rows[-1].row.end)


def _by_textgrid(rated: list[Analysed]) -> list[list[Analysed]]:
    """A speaker's rows of one recording share a TextGrid, unless their words overlap."""
    groups: list[list[Analysed]] = []
    latest: dict[object, list[Analysed]] = {}
    for each in sorted(rated, key=lambda each: each.row.start):
        row = each.row.row
        source = (row.sound_file, row.alignment, row.speaker, row.channel)
        before = latest[source][-1] if source in latest else None
        begins = each.row.start + each.words[0].start
        if not before or round(before.row.start + before.words[-1].end - begins, 6) > 0:
            latest[source] = []
            groups.append(latest[source])
        latest[source].append(each)
    return groups


def _table(rated: list[Analysed]) -> str:
    """With a last column for the speaker, if a file has several."""
    files = {(each.row.row.sound_file, each.row.row.speaker) for each in rated}
    names_speaker, table = len(files) > len(dict(files)), []
    for each in rated:
        row = each.row.row
        origin = (
            [row.video or row.audio, row.speaker] if names_speaker else [row.video or row.audio]
        )
        numbers = np.hstack([each.row.start + spans_of(each.words), each.values])
        for word, its_numbers in zip(each.words, numbers, strict=True):
            table.append((word.text, *cells(its_numbers), *origin))
    return csv_text([*COLUMNS, "speaker"] if names_speaker else COLUMNS, table)


def _rows(
    clips: list[Path], transcript: str | None, alignment: Path | None
) -> tuple[list[Row], dict[str, Path], list[str]]:
    """With each one's TextGrid's name by its id, and the problems."""
    if any(clip.suffix.lower() in MANIFESTS or clip.is_dir() for clip in clips):
        if len(clips) > 1 or transcript or alignment:
            raise AvfError("a manifest comes alone: it has its rows' alignments or transcripts")
        rows, problems = manifest_rows(clips[0])
        return rows, {row.id: Path(file_name(row.id)) for row in rows}, problems
    is_shared = alignment and alignment.suffix.lower() == ".ctm"  # it names its recordings
    if len(clips) > 1 and (transcript or alignment) and not is_shared:
        raise AvfError(
            "--transcript and --alignment are for one clip; for more, put a TextGrid, ELAN or "
            ".txt file of the same name beside each, or give a manifest"
        )
    rows, problems, find = [], [], ClipFinder()
    for clip in dict.fromkeys(clips):
        try:
            rows.append(find(clip, transcript, alignment))
        except AvfError as error:
            problems += error.problems
    return rows, {str(clip): name for clip, name in textgrid_names(clips).items()}, problems


def print_prominence(
    results: Path,
    clips: list[Path],
    output: Path | None,
    transcript: str | None,
    alignment: Path | None,
    options: WordOptions,
) -> None:
    rater = Rater(results)
    rows, names, problems = _rows(clips, transcript, alignment)
    is_one_clip = len(clips) == 1 and clips[0].suffix.lower() not in MANIFESTS
    if output and output.suffix.lower() in MANIFESTS:
        raise AvfError(f"-o writes TextGrids; for a table, end the command with '> {output}'")
    if output and not is_one_clip and output.suffix.lower() == ".textgrid":
        raise AvfError(f"for several recordings, -o names a folder, not {output}")
    checked, lexicon, unusable = rows_with_words(rows, rater.crop.framing, options)
    problems += unusable
    rated = analysed_rows(rater.rate(checked, lexicon, options), len(checked), problems)
    if output:
        is_file, written = is_one_clip and not output.is_dir(), 0
        for group in _by_textgrid(rated):
            try:
                write_new(output if is_file else output / names[group[0].row.id], _textgrid(group))
                written += 1
            except AvfError as error:
                problems += error.problems
        if written:
            what = output if is_file else f"{written} TextGrids into {output}"
            print(f"Wrote {what}", file=sys.stderr)
    elif rated:
        sys.stdout.write(_table(rated))
    if problems:
        raise AvfError(*problems)
