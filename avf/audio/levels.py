"""Levels as FaNT measures them, in dB relative to a full-scale square wave."""

import math

import numpy as np

from avf.audio.filters import apply_filter, decibels, fast_length, high_pass, response
from avf.rates import RATE

TELEPHONE_RATE = 8000
G712 = (
    ((0.69529625,), (1.0,)),
    ((1, 1.9714084, 1), (1, 1.5681495, 0.69044531)),
    ((1, -1.9930131, 1), (1, -1.797044, 0.8301293)),
)
RUMBLE_HZ = 50
MARGIN_DB = 15.9
AFTERMATH = RATE // 2  # samples in which the envelope dies away and the hangover runs out
SILENCE_DB = -85.0  # a 16-bit file's dither lies below this


def telephone_band(signal: np.ndarray) -> np.ndarray:
    """The signal at 8 kHz after the G.712 filter."""
    length = fast_length(len(signal) // 2 + 512)
    spectrum = np.fft.rfft(signal, 2 * length)[: length // 2 + 1]
    spectrum *= response(G712, length).astype(spectrum.dtype) / 2
    return np.fft.irfft(spectrum)[: (len(signal) + 1) // 2]


def without_rumble(signal: np.ndarray) -> np.ndarray:
    """G.712 lets rumble through at −15 dB, so it would count towards the speech's level."""
    return apply_filter(signal, [high_pass(RUMBLE_HZ, RATE)] * 3, ring=2048)


def active_level(signal: np.ndarray, rate: int) -> float:
    """ITU-T P.56 active speech level; minus infinity for silence."""
    decay = math.exp(-1 / (0.03 * rate))
    smoother = ((1 - decay,), (1, -decay))
    envelope = apply_filter(np.abs(signal), [smoother, smoother], ring=rate // 2)
    energy = float(np.square(signal, dtype=np.float64).sum())
    # Spread each peak over the hangover by doubling: the result is a running maximum.
    reach, hangover = 1, round(0.2 * rate) + 1
    while reach < hangover:
        shift = min(reach, hangover - reach)
        envelope[shift:] = np.maximum(envelope[shift:], envelope[:-shift])
        reach += shift
    # P.56's ladder, carried on at both ends for very quiet and for unscaled float recordings.
    thresholds = 2.0 ** np.arange(-24, 17)
    active = len(envelope) - np.searchsorted(np.sort(envelope), thresholds)
    if not active[0]:
        return -math.inf
    levels = decibels(energy / active[active > 0])
    excess = levels - 20 * np.log10(thresholds[active > 0]) - MARGIN_DB
    crossing = int(np.argmax(excess <= 0))
    if crossing == 0:
        return float(levels[0] if excess[0] <= 0 else levels[-1])
    pair = [crossing, crossing - 1]
    return float(np.interp(0, excess[pair], levels[pair]))


def speech_level(signal: np.ndarray) -> float:
    """P.56's hangover counts in full, whether or not the recording ends first."""
    return active_level(telephone_band(np.pad(signal, (0, AFTERMATH))), TELEPHONE_RATE)
