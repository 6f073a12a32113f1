"""`avf align`."""

import re
from dataclasses import replace
from pathlib import Path

from avf.corpus.aligner import Aligner
from avf.corpus.manifest import read_manifest
from avf.corpus.textgrids import textgrid_text
from avf.errors import AvfError
from avf.files import write_new
from avf.planning.clips import Clip, inspect_row
from avf.planning.corpus import spell_transcripts
from avf.planning.facts import Facts
from avf.steps.align import align
from avf.steps.sound import decode
from avf.terminal import Progress


def file_name(identifier: str) -> str:
    """An id is never a path: separators and control characters become %XX."""
    return (
        re.sub(r"[/\\\x00-\x1f]|%(?=[0-9A-F]{2})", lambda m: f"%{ord(m[0]):02X}", identifier)
        + ".TextGrid"
    )


def sound_requests(clips: list[Clip]) -> list[dict]:
    return [clip.for_sound() | {"file": clip.sound.path} for clip in clips if clip.sound]


def align_manifest(
    manifest: Path, folder: Path, model: str | None, dictionary: str | None, *, verify: bool
) -> None:
    """Aligns every row that it can, then names the others."""
    read, facts, clips = read_manifest(manifest), Facts(), {}
    problems = read.problems
    if not problems and not any(row.transcript for row in read.rows):
        raise AvfError(f"{manifest}: no row has a transcript")
    for row in read.rows:
        try:
            if row.transcript:
                clips[row.id] = inspect_row(replace(row, alignment=None), facts, "cropped")
        except AvfError as error:
            problems.append(f"{row.where}: {error}")
    lexicon, unknown = spell_transcripts(list(clips.values()), "--dictionary", model, dictionary)
    texts = {name: c.texts for name, c in clips.items() if c.texts and set(c.texts) <= set(lexicon)}
    requests = sound_requests([clips[name] for name in texts])
    written, progress = 0, Progress("rows")
    for done, (name, record) in enumerate(
        align(decode(requests), texts, Aligner(lexicon, model, verify=verify)), 1
    ):
        clip = clips[name]
        try:
            if "fault" in record:
                raise AvfError(record["fault"])
            tier = [
                (round(clip.start + w.start, 4), round(clip.start + w.end, 4), w.text)
                for w in record["words"]
            ]
            write_new(folder / file_name(name), textgrid_text({"words": tier}, clip.end))
            written += 1
        except AvfError as error:
            problems.append(f"{clip.row.where}: {error}")
        progress(done, len(requests))
    print(f"Aligned {written} of {len(read.rows)} rows into {folder}")
    if problems or unknown:
        raise AvfError(*unknown, *problems)
