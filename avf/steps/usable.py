"""Which utterances came through decoding, tracking and alignment."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from avf.archive import Archive
from avf.corpus.words import Word
from avf.rates import RATE

WORDS_BELOW_SPEECH_DB = 15


def words_miss_speech(sound: Mapping[str, Any], words: list[Word]) -> bool:
    """As when an alignment belongs to another recording."""
    slope = np.diff(sound["samples"], prepend=np.float32(0))  # leaves out rumble
    inside = np.zeros(len(slope), bool)
    for word in words:
        inside[max(round(word.start * RATE), 0) : round(word.end * RATE)] = True
    if inside.all() or not inside.any():
        return not inside.any()
    within, outside = (np.square(slope[part]).mean() for part in (inside, ~inside))
    return bool(within * 10 ** (WORDS_BELOW_SPEECH_DB / 10) < outside)


def fault_of(records: Mapping[str, Mapping[str, Any]], words: list[Word] | None) -> str | None:
    """`records` holds one utterance's results from the steps `sound`, `track` and `align`."""
    if faults := [record["fault"] for record in records.values() if record.get("fault")]:
        return faults[0]
    if words and "sound" in records and words_miss_speech(records["sound"], words):
        return "the word times fall on silence; is this another recording's alignment?"
    return None


def usable(
    clips: list[dict[str, Any]],
    media: Mapping[str, str],
    faults: dict[str, str],
    *,
    needs_sound: bool = True,
) -> Iterator[tuple[dict[str, Any], list[Word], dict[str, Any] | None]]:
    """Yield one speaker's (clip, words, sound), and add the others to `faults`.

    Word times count from the utterance's start.
    """
    archives = {step: Archive(path) for step, path in media.items()}
    for clip in clips:
        name = clip["id"]
        records = {
            step: {"fault": own.field(name, "fault")} if step == "track" else own[name]
            for step, own in archives.items()
            if name in own
        }
        words = [Word(*word) for word in clip["words"] or records.get("align", {}).get("words", [])]
        if not needs_sound and "fault" in records.get("sound", {}):
            del records["sound"]
        if fault := fault_of(records, words):
            faults[name] = fault
        else:
            yield clip, words, records.get("sound")
