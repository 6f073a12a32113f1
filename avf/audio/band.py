"""The band that a recording's sound really fills, whatever sample rate its file has."""

from typing import NamedTuple

import numpy as np

from avf.audio.framing import decibels, fast_length, frames_of, power_spectra_of
from avf.rates import RATE

FULL_BAND = RATE / 2
EDGES = (4000.0, 5512.5)  # of recordings made at 8 and at 11.025 kHz
RESAMPLER_SLOPE = 1.22  # resamplers let some sound through up to this multiple of the edge
WINDOW = 256
TAPER = np.hanning(WINDOW).astype(np.float32)
# The fall in level across an edge, and from the telephone band to beyond the edge, in dB. A dull
# voice can fall steeply, and so can a bright one stay high, but only a filter gives both.
LIKELY_FALL, LIKELY_DEPTH = 25, 43
CERTAIN_FALL, CERTAIN_DEPTH = 42, 55
OPEN_FALL, OPEN_DEPTH = 22, 40


class Band(NamedTuple):
    """The highest frequency in Hz: surely `least` or more, probably `likely`, at `most` that."""

    least: float
    likely: float
    most: float


def measure_band(samples: np.ndarray, file_rate: int) -> Band:
    """`file_rate`, in Hz, is that of the file, which sets the limit."""
    power = power_spectra_of(frames_of(samples, WINDOW, WINDOW), TAPER, WINDOW)
    frequencies = np.fft.rfftfreq(WINDOW, 1 / RATE)

    def between(low: float, high: float) -> np.ndarray:
        return power[:, (frequencies >= low) & (frequencies <= high)].mean(axis=1)

    voice = between(200, 3400)
    active = voice >= voice.max() / 1000

    def level(low: float, high: float) -> float:
        # Not the mean: a click or a clipped peak spreads over all frequencies.
        return float(decibels(np.percentile(between(low, high)[active], 75)))

    top = min(file_rate / 2, FULL_BAND)
    edges = [edge for edge in EDGES if RESAMPLER_SLOPE * edge < 0.9 * top]
    least = likely = most = top
    for edge in reversed(edges):
        beyond = level(RESAMPLER_SLOPE * edge, 0.94 * top)
        fall, depth = level(0.6 * edge, 0.85 * edge) - beyond, level(200, 3400) - beyond
        if fall > OPEN_FALL or depth > OPEN_DEPTH:
            least = edge
        if fall > LIKELY_FALL and depth > LIKELY_DEPTH:
            likely = edge
        if fall > CERTAIN_FALL and depth > CERTAIN_DEPTH:
            most = edge
    return Band(least, likely, most)


def limit_band(signal: np.ndarray, band: float) -> np.ndarray:
    """Without what lies above `band` Hz."""
    if band >= FULL_BAND:
        return signal
    length = fast_length(len(signal))
    spectrum = np.fft.rfft(signal, length)
    spectrum[np.fft.rfftfreq(length, 1 / RATE) > band] = 0
    return np.fft.irfft(spectrum, length)[: len(signal)]


def kilohertz(band: float) -> str:
    """A band in Hz, as messages and the report give it."""
    return f"{band / 1000:.2g} kHz"
