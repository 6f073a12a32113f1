"""Decoding utterances' sound, and measuring it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from avf.audio.band import FULL_BAND, Band, measure_band
from avf.audio.endpoints import find_speech, recorded_part
from avf.audio.framing import decibels, muted
from avf.audio.levels import SILENCE_DB, speech_level, without_rumble
from avf.corpus.decoded import Fault, Sound
from avf.corpus.listings import SoundSpan
from avf.corpus.media import read_sound
from avf.corpus.repeats import sketch
from avf.errors import ClipError
from avf.rates import RATE

Measure = Callable[[np.ndarray, SoundSpan], Sound | Fault]


def measured(decoded: np.ndarray, span: SoundSpan) -> Sound | Fault:
    samples = without_rumble(decoded)
    speech = find_speech(samples)
    spoken = muted(samples, speech.foreign)
    level = speech_level(spoken)
    if not level > SILENCE_DB:
        return Fault(f"the sound of {span.file.name} is silent")
    # As a token, a clip is the same with and without digital silence around it.
    first, last = recorded_part(decoded, speech.foreign)
    inner = samples[round(first * RATE) : round(last * RATE)]
    token = speech if len(inner) == len(samples) else find_speech(inner)
    return Sound(
        samples=samples,
        level=level,
        speech=(speech.start, speech.end),
        recorded=(first, last),
        token=(first + token.start, first + token.end),
        longest_pause=speech.longest_pause,
        tones=speech.tones,
        kind=speech.kind,
        band=measure_band(spoken, span.rate),
        sketch=sketch(samples),
    )


def unmeasured(decoded: np.ndarray, span: SoundSpan) -> Sound | Fault:
    """Much quicker, where the samples alone matter: all counts as speech, of the full band."""
    samples, whole = without_rumble(decoded), (0, len(decoded) / RATE)
    level = float(decibels(np.square(samples).mean()))
    if level < SILENCE_DB:
        return measured(decoded, span)
    band = Band(0, FULL_BAND, FULL_BAND)
    return Sound(samples, level, whole, whole, whole, 0, [], "voiced", band, [])


def _decode_file(spans: list[SoundSpan], measure: Measure) -> Iterator[tuple[str, Sound | Fault]]:
    first, pending = spans[0], dict(enumerate(spans))
    times = [(span.start, span.end) for span in spans]
    try:
        for index, decoded in read_sound(first.file.path, times, first.channel, first.track):
            span = pending.pop(index)
            yield span.id, measure(decoded, span)
    except ClipError as error:
        for span in pending.values():
            yield span.id, Fault(str(error))


def decode_sounds(
    spans: Iterable[SoundSpan], measure: Measure = measured
) -> Iterator[tuple[str, Sound | Fault]]:
    """Each span's id and sound. A recording is decoded once, however many spans it has."""
    by_recording = defaultdict(list)
    for span in spans:
        by_recording[span.file, span.channel, span.track].append(span)
    for (file, _, _), its_spans in by_recording.items():
        with file.unchanged():
            yield from _decode_file(its_spans, measure)
