"""The words' acoustic cues. `spans` is (words, 2), in seconds."""

from dataclasses import replace

import numpy as np

from avf.audio.band import FULL_BAND, limit_band
from avf.audio.framing import decibels
from avf.audio.pitch import PitchRange, pitch_range
from avf.audio.prosody import CONTOURS
from avf.clip import Clip, Timed
from avf.parts import Extractor
from avf.prominence.functionals import ALONG, cosines, describe, moments_of, sample
from avf.rates import FRAME_RATE, RATE

MARGIN = 0.1  # seconds analysed before the first word and after the last
DIGITAL_SILENCE = 1e-6  # in a quarter of a word, the filter against rumble may still ring
TAPER = np.sin(np.pi * ALONG)  # a word's edges may belong to its neighbours


def spoken_part(clip: Clip, spans: np.ndarray) -> tuple[np.ndarray, float]:
    """The samples around the words, and the time of the first of them."""
    assert clip.sound is not None
    first = max(round((spans[0, 0] - MARGIN) * RATE), 0)
    return clip.sound[first : round((spans[-1, 1] + MARGIN) * RATE)], first / RATE


def are_erased(sound: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """(words,): whether each lies in digital silence, as a name does after anonymising."""
    erased = np.zeros(len(spans), bool)
    for index, (first, last) in enumerate((spans * RATE).clip(0).astype(int)):
        samples = abs(sound[first:last])
        erased[index] = np.count_nonzero(samples > DIGITAL_SILENCE) < len(samples) // 4
    return erased


def prosody_around(
    clip: Clip, spans: np.ndarray, extractor: Extractor, limits: PitchRange | None
) -> Timed:
    """Without the speaker's pitch `limits`, they are taken from this utterance."""
    samples, start = spoken_part(clip, spans)
    times, values = extractor(replace(clip, sound=samples), limits=limits or pitch_range([samples]))
    return Timed(start + times, values)


def nucleus_weights(contours: np.ndarray) -> np.ndarray:
    """(words, moments) that sum to one, and are large where a word is loud and voiced.

    Prominence lies in the stressed vowel, and noise reaches that last. `contours` is
    (words, moments, `CONTOURS`).
    """
    loudness, _, voicing, _ = contours.transpose(2, 0, 1)
    amplitude = 10 ** ((loudness - loudness.max(axis=1, keepdims=True)) / 20)
    weight = TAPER * amplitude * (voicing + 0.05) ** 2
    return weight / weight.sum(axis=1, keepdims=True)


def _shape(contours: np.ndarray) -> np.ndarray:
    """(words, 10, 1): the outline of each word's pitch and loudness, in few numbers."""
    loudness, f0, _, _ = (contours - contours.mean(axis=(0, 1))).transpose(2, 0, 1)
    extremes = [f0.max(axis=1), f0.min(axis=1), loudness.max(axis=1)]
    shape = np.column_stack([*extremes, f0 @ cosines(4).T, loudness @ cosines(3).T])
    return shape.astype(np.float32)[..., None]


def _at_nucleus(contours: np.ndarray, bands: np.ndarray) -> dict[str, np.ndarray]:
    """Pitch and spectral balance at each word's nucleus, less the utterance's mean.

    Both inputs are (words, moments, ...).
    """
    loudness, f0, _, _ = contours.transpose(2, 0, 1)
    weight = nucleus_weights(contours)
    means = np.einsum("wm,wmd->wd", weight, np.dstack([contours, decibels(bands)]))

    words, order = np.arange(len(f0)), f0.argsort(axis=1)
    below_half = (weight[words[:, None], order].cumsum(axis=1) < 0.5).sum(axis=1)
    median = f0[words, order[words, below_half]]
    excursion = weight * (f0 - median[:, None])
    slope = excursion @ (ALONG - 0.5)
    pitch = np.column_stack([means[:, 1], median, abs(excursion).sum(axis=1), slope])

    power = TAPER @ np.dstack([10 ** (loudness / 10), bands])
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
    sampled, bands = np.split(within_words, [len(CONTOURS)], axis=2)
    cues = {cue: table[..., [column]] for column, cue in enumerate(CONTOURS)}
    return cues | _at_nucleus(sampled, bands) | {"shape": _shape(sampled)}
