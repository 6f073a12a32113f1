"""One speaker's clean sound: a record per utterance, with its samples and measures or its fault."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from avf import archive
from avf.audio.band import measure_band
from avf.audio.endpoints import find_speech, muted, recorded_part
from avf.audio.levels import SILENCE_DB, speech_level, without_rumble
from avf.corpus.media import read_sound
from avf.corpus.repeats import sketch
from avf.errors import ClipError
from avf.rates import RATE


def _measured(decoded: np.ndarray, clip: dict[str, Any]) -> dict[str, Any]:
    samples = without_rumble(decoded)
    speech = find_speech(samples)
    spoken = muted(samples, speech.foreign)
    if not (level := speech_level(spoken)) > SILENCE_DB:
        return {"fault": f"the sound of {Path(clip['file']).name} is silent"}
    first, last = recorded_part(decoded, speech.foreign)
    inner = samples[round(first * RATE) : round(last * RATE)]
    token = speech if len(inner) == len(samples) else find_speech(inner)
    return {
        "samples": samples,
        "level": level,
        "speech": (speech.start, speech.end),
        # As a token, a clip is the same with and without digital silence around it.
        "recorded": (first, last),
        "token": (first + token.start, first + token.end),
        "longest_pause": speech.longest_pause,
        "tones": speech.tones,
        "kind": speech.kind,
        "band": measure_band(spoken, clip["rate"]),
        "sketch": sketch(samples),
    }


def decode(clips: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    by_source = defaultdict(list)
    for clip in clips:
        by_source[clip["file"], clip["channel"], clip["track"]].append(clip)
    for (file, channel, track), own in by_source.items():
        pending = dict(enumerate(own))
        try:
            for index, decoded in read_sound(file, [clip["span"] for clip in own], channel, track):
                clip = pending.pop(index)
                yield clip["id"], _measured(decoded, clip)
        except ClipError as error:
            yield from ((clip["id"], {"fault": str(error)}) for clip in pending.values())


def run(output: Path, clips: list[dict[str, Any]]) -> None:
    archive.save(output, decode(clips))
