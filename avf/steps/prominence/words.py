"""One speaker's table of words. Times count from each utterance's start."""

from pathlib import Path
from typing import Any

from avf import archive
from avf.prominence.splits import too_few
from avf.steps.survey import Trace, common_band, odd_clips
from avf.steps.usable import usable

COLUMNS = ("id", "speaker", "unit", "fold", "word_index", "word", "start", "end", "label")


def run(
    output: Path,
    speaker: str,
    clips: list[dict[str, Any]],
    media: dict[str, str],
    least: int,
    band: float | None,
) -> None:
    """The speaker is left out with fewer than `least` utterances of either class.

    The band is this speaker's own, so that another speaker changes nothing here.
    """
    faults: dict[str, str] = {}
    spoken, traces = [], []
    for clip, words, records in usable(clips, media, faults):
        spoken.append((clip, words))
        traces.append(Trace.of(clip, words, records, heard=True))
    band = common_band(traces, band)
    faults |= odd_clips(traces, band)
    rows = [
        (clip["id"], speaker, clip["unit"], clip["fold"], index, *word[:3], label)
        for clip, words in spoken
        if clip["id"] not in faults
        for index, (word, label) in enumerate(zip(words, clip["labels"], strict=True))
    ]
    reason = too_few([row[2] for row in rows], [row[-1] for row in rows], least)
    left_out = {row[0]: f"speaker {speaker} {reason}" for row in rows if reason}
    table = {name: [row[i] for row in rows if not reason] for i, name in enumerate(COLUMNS)}
    records = {"table": table, "faults": faults, "left_out": left_out}
    archive.save(output, {**records, "band": band, "traces": traces})
