"""One speaker's clean sound: a record per utterance, with its samples and level or its fault."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from avf import archive
from avf.audio.levels import SILENCE_DB, speech_level, without_rumble
from avf.corpus.media import read_sound
from avf.errors import ClipError


def decode(clips: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    by_file = defaultdict(list)
    for clip in clips:
        by_file[clip["file"], clip["channel"]].append(clip)
    for (file, channel), own in by_file.items():
        pending = dict(enumerate(own))
        try:
            for index, decoded in read_sound(file, [clip["span"] for clip in own], channel):
                samples = without_rumble(decoded)
                level = speech_level(samples)
                silent = {"fault": f"the sound of {Path(file).name} is silent"}
                record = {"samples": samples, "level": level} if level > SILENCE_DB else silent
                yield pending.pop(index)["id"], record
        except ClipError as error:
            yield from ((clip["id"], {"fault": str(error)}) for clip in pending.values())


def run(output: Path, clips: list[dict[str, Any]]) -> None:
    archive.save(output, decode(clips))
