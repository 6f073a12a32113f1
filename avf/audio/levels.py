"""Levels as FaNT measures them, in dB relative to a full-scale square wave."""

import math

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.signal import resample

from avf.audio.filters import filtered, high_pass
from avf.audio.framing import decibels, fast_length
from avf.errors import AvfError
from avf.rates import RATE, TELEPHONE_RATE

G712 = np.array(
    [
        [0.69529625, 0, 0, 1, 0, 0],
        [1, 1.9714084, 1, 1, 1.5681495, 0.69044531],
        [1, -1.9930131, 1, 1, -1.797044, 0.8301293],
    ]
)
RUMBLE_HZ = 50
MARGIN_DB = 15.9
AFTERMATH = RATE // 2  # samples in which the envelope dies away and the hangover runs out
SILENCE_DB = -85.0  # a 16-bit file's dither lies below this
SILENT_STRETCH = 0.2  # seconds of a noise
SILENT_DROP_DB = 50


def telephone_band(signal: np.ndarray) -> np.ndarray:
    """The signal at 8 kHz after the G.712 filter."""
    length = fast_length(len(signal) // 2 + 512)
    narrow = resample(np.pad(signal, (0, 2 * length - len(signal))), length)
    return filtered(narrow[: (len(signal) + 1) // 2], G712)


def without_rumble(signal: np.ndarray) -> np.ndarray:
    """G.712 lets rumble through at −15 dB, so it would count towards the speech's level."""
    return filtered(signal, high_pass(RUMBLE_HZ, RATE, times=3))


def active_level(signal: np.ndarray, rate: int) -> float:
    """ITU-T P.56 active speech level; minus infinity for silence."""
    decay = math.exp(-1 / (0.03 * rate))
    smoother = [1 - decay, 0, 0, 1, -decay, 0]
    envelope = filtered(np.abs(signal), np.array([smoother, smoother]))
    energy = float(np.square(signal, dtype=np.float64).sum())
    hangover = round(0.2 * rate)  # each peak counts for this many samples more
    envelope = maximum_filter1d(envelope, hangover + 1, mode="constant", origin=hangover // 2)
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


def require_audible(name: str, noise: np.ndarray) -> None:
    """Refuse a recording of noise in which some speech would get none."""
    power = np.square(telephone_band(noise), dtype=np.float64)
    if decibels(power.mean()) < SILENCE_DB:
        raise AvfError(f"{name}: the noise is silent")
    width = min(round(SILENT_STRETCH * TELEPHONE_RATE), len(power))
    energy = np.cumsum(np.append(0, power))
    quiet = decibels((energy[width:] - energy[:-width]) / width / power.mean()) < -SILENT_DROP_DB
    if quiet.any():
        at = quiet.argmax() / TELEPHONE_RATE
        raise AvfError(f"{name}: the noise has a silent stretch at {at:.1f} s; cut it out")
