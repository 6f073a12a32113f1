"""The words' acoustic features, from an utterance's samples."""

import numpy as np

from avf.audio.filters import decibels
from avf.audio.pitch import PitchRange, pitch_range
from avf.audio.prosody import contours
from avf.prominence.functionals import ALONG, describe, sample
from avf.rates import FRAME_RATE, RATE

MARGIN = 0.1  # seconds analysed before the first word and after the last


def spoken_part(samples: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, float]:
    """The samples around the words, and the time of the first of them."""
    first = max(round((spans[0, 0] - MARGIN) * RATE), 0)
    return samples[first : round((spans[-1, 1] + MARGIN) * RATE)], first / RATE


def timed_contours(
    samples: np.ndarray, spans: np.ndarray, limits: PitchRange | None
) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
    """Without the speaker's pitch `limits`, they are taken from this utterance."""
    part, start = spoken_part(samples, spans)
    curves, bands = contours(part, limits or pitch_range([part]))
    return start + (np.arange(len(bands)) + 0.5) / FRAME_RATE, curves, bands


def _at_nucleus(values: np.ndarray, bands: np.ndarray) -> dict[str, np.ndarray]:
    """Pitch and spectral balance where each word is loud and voiced, less the utterance's mean.

    Prominence lies in the stressed vowel, and noise reaches that last. Both inputs are
    (words, moments, ...), the `values` being loudness, f0, voicing and emphasis.
    """
    loudness, f0, voicing, _ = values.transpose(2, 0, 1)
    taper = np.sin(np.pi * ALONG)  # the edges may belong to the neighbours
    weight = (
        taper
        * 10 ** ((loudness - loudness.max(axis=1, keepdims=True)) / 20)
        * (voicing + 0.05) ** 2
    )
    weight /= weight.sum(axis=1, keepdims=True)
    means = np.einsum("wm,wmd->wd", weight, np.dstack([values, decibels(bands)]))
    rows, order = np.arange(len(f0)), f0.argsort(axis=1)
    below_half = (weight[rows[:, None], order].cumsum(axis=1) < 0.5).sum(axis=1)
    median = f0[rows, order[rows, below_half]]
    excursion = f0 - median[:, None]
    pitch = np.c_[
        means[:, 1],
        median,
        (weight * abs(excursion)).sum(axis=1),
        (weight * excursion) @ (ALONG - 0.5),
    ]
    power = taper @ np.dstack([10 ** (loudness / 10), bands])
    cues = {"pitch": pitch, "balance": np.c_[np.delete(means, 1, axis=1), decibels(power)]}
    return {
        cue: (own - own.mean(axis=0)).astype(np.float32)[..., None] for cue, own in cues.items()
    }


def acoustic_features(
    samples: np.ndarray, spans: np.ndarray, limits: PitchRange | None, *, contour: int
) -> dict[str, np.ndarray]:
    times, curves, bands = timed_contours(samples, spans, limits)
    values = np.column_stack(list(curves.values()))
    table = describe(times, values, spans, rate=FRAME_RATE, contour=contour)
    moments = (spans[:, :1] + np.diff(spans) * ALONG - times[0]) * FRAME_RATE
    nucleus = _at_nucleus(sample(values, moments), sample(bands, moments))
    return {cue: table[..., [i]] for i, cue in enumerate(curves)} | nucleus
