"""The words' acoustic cues. `spans` is (words, 2), in seconds."""

from dataclasses import replace

import numpy as np

from avf.audio.band import FULL_BAND, limit_band
from avf.audio.framing import decibels
from avf.audio.pitch import PitchRange, pitch_range
from avf.audio.prosody import CONTOURS
from avf.clip import Clip, Timed
from avf.parts import Extractor
from avf.prominence.functionals import ALONG, describe, moments_of, sample
from avf.rates import FRAME_RATE, RATE

MARGIN = 0.1  # seconds analysed before the first word and after the last


def spoken_part(clip: Clip, spans: np.ndarray) -> tuple[np.ndarray, float]:
    """The samples around the words, and the time of the first of them."""
    assert clip.sound is not None
    first = max(round((spans[0, 0] - MARGIN) * RATE), 0)
    return clip.sound[first : round((spans[-1, 1] + MARGIN) * RATE)], first / RATE


def prosody_around(
    clip: Clip, spans: np.ndarray, extractor: Extractor, limits: PitchRange | None
) -> Timed:
    """Without the speaker's pitch `limits`, they are taken from this utterance."""
    samples, start = spoken_part(clip, spans)
    times, values = extractor(replace(clip, sound=samples), limits=limits or pitch_range([samples]))
    return Timed(start + times, values)


def _at_nucleus(contours: np.ndarray, bands: np.ndarray) -> dict[str, np.ndarray]:
    """Pitch and spectral balance where each word is loud and voiced, less the utterance's mean.

    Prominence lies in the stressed vowel, and noise reaches that last. Both inputs are
    (words, moments, ...).
    """
    loudness, f0, voicing, _ = contours.transpose(2, 0, 1)
    taper = np.sin(np.pi * ALONG)  # the edges may belong to the neighbours
    amplitude = 10 ** ((loudness - loudness.max(axis=1, keepdims=True)) / 20)
    weight = taper * amplitude * (voicing + 0.05) ** 2
    weight /= weight.sum(axis=1, keepdims=True)
    means = np.einsum("wm,wmd->wd", weight, np.dstack([contours, decibels(bands)]))

    words, order = np.arange(len(f0)), f0.argsort(axis=1)
    below_half = (weight[words[:, None], order].cumsum(axis=1) < 0.5).sum(axis=1)
    median = f0[words, order[words, below_half]]
    excursion = weight * (f0 - median[:, None])
    slope = excursion @ (ALONG - 0.5)
    pitch = np.column_stack([means[:, 1], median, abs(excursion).sum(axis=1), slope])

    power = taper @ np.dstack([10 ** (loudness / 10), bands])
    balance = np.column_stack([np.delete(means, 1, axis=1), decibels(power)])
    return {
        cue: (values - values.mean(axis=0)).astype(np.float32)[..., None]
        for cue, values in (("pitch", pitch), ("balance", balance))
    }


def acoustic_cues(
    clip: Clip,
    spans: np.ndarray,
    extractor: Extractor,
    *,
    band: float | None,
    limits: PitchRange | None,
    contour: int,
) -> dict[str, np.ndarray]:
    """Each cue as (words, functionals, 1), from the sound up to `band` Hz."""
    assert clip.sound is not None
    limited = replace(clip, sound=limit_band(clip.sound, band or FULL_BAND))
    times, values = prosody_around(limited, spans, extractor, limits)
    contours = Timed(times, values[:, : len(CONTOURS)])
    table = describe(contours, spans, rate=FRAME_RATE, contour=contour)
    within_words = sample(values, (moments_of(spans) - times[0]) * FRAME_RATE)
    nucleus = _at_nucleus(*np.split(within_words, [len(CONTOURS)], axis=2))
    return {cue: table[..., [column]] for column, cue in enumerate(CONTOURS)} | nucleus
