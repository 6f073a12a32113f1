"""One speaker's table of words. Times count from each utterance's start."""

from pathlib import Path
from typing import Any

from avf import archive
from avf.prominence.splits import too_few
from avf.steps.usable import usable

COLUMNS = ("id", "speaker", "unit", "fold", "word_index", "word", "start", "end", "label")


def run(
    output: Path, speaker: str, clips: list[dict[str, Any]], media: dict[str, str], least: int
) -> None:
    """The speaker is left out with fewer than `least` utterances of either class."""
    faults: dict[str, str] = {}
    rows = [
        (clip["id"], speaker, clip["unit"], clip["fold"], index, *word[:3], label)
        for clip, words, _ in usable(clips, media, faults)
        for index, (word, label) in enumerate(zip(words, clip["labels"], strict=True))
    ]
    reason = too_few([row[2] for row in rows], [row[-1] for row in rows], least)
    left_out = {row[0]: f"speaker {speaker} {reason}" for row in rows if reason}
    table = {name: [row[i] for row in rows if not reason] for i, name in enumerate(COLUMNS)}
    archive.save(output, {"table": table, "faults": faults, "left_out": left_out})
