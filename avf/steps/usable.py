"""Which utterances came through decoding, tracking and alignment."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from avf.archive import Archive
from avf.audio.endpoints import muted
from avf.corpus.words import Word
from avf.rates import RATE

WORDS_BELOW_SPEECH_DB = 15
LONGEST_PAUSE = 2.0  # seconds within a phrase
# An utterance's results from the steps `sound`, `track` and `align`.
Records = Mapping[str, Mapping[str, Any]]


def words_miss_speech(sound: Mapping[str, Any], words: list[Word]) -> bool:
    """As when an alignment belongs to another recording."""
    samples = muted(sound["samples"], sound["tones"])
    slope = np.diff(samples, prepend=np.float32(0))  # leaves out rumble
    inside = np.zeros(len(slope), bool)
    for word in words:
        inside[max(round(word.start * RATE), 0) : round(word.end * RATE)] = True
    if inside.all() or not inside.any():
        return not inside.any()
    within, outside = (np.square(slope[part]).mean() for part in (inside, ~inside))
    return bool(within * 10 ** (WORDS_BELOW_SPEECH_DB / 10) < outside)


def words_of(clip: Mapping[str, Any], records: Records) -> list[Word]:
    """Counted from the utterance's start. Empty for a row that is one token."""
    return [Word(*word) for word in clip["words"] or records.get("align", {}).get("words", [])]


def fault_of(records: Records, words: list[Word]) -> str | None:
    if faults := [record["fault"] for record in records.values() if record.get("fault")]:
        return faults[0]
    sound = records.get("sound")
    if sound and words and words_miss_speech(sound, words):
        return "the word times fall on silence; is this another recording's alignment?"
    if sound and not words and sound["longest_pause"] > LONGEST_PAUSE:
        return (
            f"it has speech on both sides of a pause of {sound['longest_pause']:.1f} s; "
            "give the start and end of the part that is meant"
        )
    return None


def usable(
    clips: list[dict[str, Any]],
    media: Mapping[str, str],
    faults: dict[str, str],
    *,
    needs_sound: bool = True,
) -> Iterator[tuple[dict[str, Any], list[Word], Records]]:
    """Yield one speaker's (clip, words, records), and add the others to `faults`."""
    archives = {step: Archive(path) for step, path in media.items()}
    for clip in clips:
        name = clip["id"]
        records = {
            step: {key: own.field(name, key) for key in ("fault", "sketch")}
            if step == "track"
            else own[name]
            for step, own in archives.items()
            if name in own
        }
        words = words_of(clip, records)
        if not needs_sound and "fault" in records.get("sound", {}):
            del records["sound"]
        if fault := fault_of(records, words):
            faults[name] = fault
        else:
            yield clip, words, records
