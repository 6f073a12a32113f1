"""Which utterances came through decoding, tracking and alignment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from avf.audio.band import Band
from avf.audio.framing import muted
from avf.corpus.decoded import Aligned, Decoded, Fault, Sound, Span, Tracked
from avf.corpus.listings import Utterance
from avf.corpus.words import Word
from avf.errors import AvfError
from avf.rates import RATE

WORDS_BELOW_SPEECH_DB = 15
LONGEST_PAUSE = 2.0  # seconds within a phrase


@dataclass
class Usable:
    """An utterance without a fault. Times are seconds from its start."""

    utterance: Utterance
    words: list[Word]  # a row that is one token has one word without text
    recorded: Span  # padding stays within it
    speech: Span | None  # of a row that is one token, if it has sound
    sketch: list[float] | None
    band: Band | None  # if a method hears the sound
    kind: str | None  # of the sound


def _words_miss_speech(sound: Sound, words: list[Word]) -> bool:
    slope = np.diff(muted(sound.samples, sound.tones), prepend=np.float32(0))  # leaves out rumble
    inside = np.zeros(len(slope), bool)
    for word in words:
        inside[max(round(word.start * RATE), 0) : round(word.end * RATE)] = True
    if inside.all() or not inside.any():
        return not inside.any()
    within, outside = np.square(slope[inside]).mean(), np.square(slope[~inside]).mean()
    return bool(within * 10 ** (WORDS_BELOW_SPEECH_DB / 10) < outside)


def misfit(sound: Sound, words: list[Word]) -> str | None:
    """Why the sound cannot be that of these words."""
    if _words_miss_speech(sound, words):
        return "the word times fall on silence; is this another recording's alignment?"
    return None


def _screened(utterance: Utterance, decoded: Decoded, *, hears: bool) -> Usable | Fault:
    sound = decoded.sounds.get(utterance.id)
    picture = decoded.pictures.get(utterance.id)
    aligned = decoded.alignments.get(utterance.id)
    for record in (sound if hears else None, picture, aligned):
        if isinstance(record, Fault):
            return record
    words = aligned.words if isinstance(aligned, Aligned) else utterance.words
    whole = (0, utterance.duration)
    if not isinstance(sound, Sound):
        sketch = picture.sketch if isinstance(picture, Tracked) else None
        return Usable(utterance, words or [Word("", *whole, {})], whole, None, sketch, None, None)
    if words and (reason := misfit(sound, words)):
        return Fault(reason)
    is_one_token = not words and not utterance.sentence
    if is_one_token and sound.longest_pause > LONGEST_PAUSE:
        return Fault(
            f"it has speech on both sides of a pause of {sound.longest_pause:.1f} s; "
            "give the start and end of the part that is meant"
        )
    return Usable(
        utterance,
        words or [Word("", *sound.token, {})],
        recorded=whole if words else sound.recorded,
        speech=None if words else sound.speech,
        sketch=sound.sketch,
        band=sound.band if hears else None,
        kind=sound.kind,
    )


def screen(
    utterances: Iterable[Utterance], decoded: Decoded, *, hears: bool
) -> tuple[list[Usable], dict[str, str]]:
    """The usable utterances, and each other one's fault by id.

    Unless a method `hears` it, the sound only serves to find the words.
    """
    usable, faults = [], {}
    for utterance in utterances:
        found = _screened(utterance, decoded, hears=hears)
        if isinstance(found, Fault):
            faults[utterance.id] = found.reason
        else:
            usable.append(found)
    return usable, faults


def require_few_faults(faults: Mapping[str, str], rows: int) -> None:
    """With more, results on the rest would mislead."""
    if 10 * len(faults) > rows:
        raise AvfError(
            *(f"{name}: {reason}" for name, reason in sorted(faults.items())),
            f"{len(faults)} of {rows} clips cannot be used, which is more than a tenth; "
            "mend them or take them out of the manifest",
        )
