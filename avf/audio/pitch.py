"""Fundamental frequency by Boersma's (1993) autocorrelation method, every 10 ms.

Only the band from the lowest pitch to about 1 kHz is used: rumble and hiss lie outside it.
"""

from collections.abc import Sequence

import numpy as np
import soxr

from avf.audio.filters import apply_filter, fast_length, frames_of, high_pass
from avf.rates import FRAME_RATE, RATE

WORK_RATE = 4000
WIDE_RANGE = (60.0, 600.0)
CANDIDATES = 6
VOICING_THRESHOLD = 0.45
SILENCE_THRESHOLD = 0.03
OCTAVE_COST = 0.02
JUMP_COST = 0.35
VOICING_COST = 0.14
PitchRange = Sequence[float]


def _autocorrelation(signal: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """(frames, lags in half samples), corrected for the window, and each frame's amplitude."""
    low = soxr.resample(signal.astype(np.float32), RATE, WORK_RATE, "LQ")
    low = apply_filter(low, [high_pass(max(floor, 80), WORK_RATE)] * 3, ring=256)
    width = round(3 * WORK_RATE / floor)
    taper = np.hanning(width + 2)[1:-1].astype(np.float32)
    size, lags = fast_length(width + width // 3 + 2), 2 * width // 3 + 2
    frames = frames_of(low, width, WORK_RATE // FRAME_RATE) * taper
    spectrum = np.fft.rfft(np.vstack([frames, taper]), size)
    frequencies = np.fft.rfftfreq(size, 1 / WORK_RATE)
    cosines = np.cos(np.pi / WORK_RATE * np.outer(frequencies, np.arange(lags)))
    cosines /= 1 + (frequencies[:, None] / 1100) ** 8
    cosines[0] /= 2
    products = (spectrum.real**2 + spectrum.imag**2) @ cosines.astype(np.float32)
    normalised = products / (products[:, :1] + 1e-30)
    return normalised[:-1] / normalised[-1], np.sqrt(products[:-1, 0])


def _best_path(merit: np.ndarray, octaves: np.ndarray) -> np.ndarray:
    """Viterbi over each frame's candidates, of which the first is "unvoiced"."""
    cost = JUMP_COST * abs(octaves[1:, :, None] - octaves[:-1, None, :])
    cost[:, 0, :] = cost[:, :, 0] = VOICING_COST
    cost[:, 0, 0] = 0
    totals, best = merit[1:, :, None] - cost, merit[0]
    for total in totals:
        total += best
        best = np.maximum.reduce(total, 1)
    path = [int(best.argmax())]
    for came_from in totals.argmax(axis=2)[::-1].tolist():
        path.append(came_from[path[-1]])
    return np.array(path[::-1])


def track_pitch(
    signal: np.ndarray, limits: PitchRange = WIDE_RANGE
) -> tuple[np.ndarray, np.ndarray]:
    """f0 in Hz (NaN where unvoiced), and the periodicity from 0 to 1."""
    floor, ceiling = limits
    products, amplitude = _autocorrelation(signal, floor)
    first = max(int(2 * WORK_RATE / ceiling), 1)
    before, middle, after = (
        products[:, first - 1 : -2],
        products[:, first:-1],
        products[:, first + 1 :],
    )
    is_peak = (middle > before) & (middle >= after)
    shift = is_peak * 0.5 * (after - before) / np.maximum(2 * middle - before - after, 1e-9)
    height = np.minimum(middle + 0.25 * (after - before) * shift, 1)
    lag = first + np.arange(middle.shape[1], dtype=np.float32) + shift
    octaves = np.log2(2 * WORK_RATE / floor / lag)
    merit = np.where(is_peak, height + OCTAVE_COST * octaves, -9)
    rows = np.arange(len(merit))[:, None]
    top = np.argpartition(-merit, CANDIDATES)[:, :CANDIDATES]
    loudness = amplitude / (amplitude.max() + 1e-30)
    quiet = np.maximum(0, 2 - loudness * (1 + VOICING_THRESHOLD) / SILENCE_THRESHOLD)
    octaves = np.c_[np.full(len(merit), np.nan), octaves[rows, top]]
    path = _best_path(np.c_[VOICING_THRESHOLD + quiet, merit[rows, top]], octaves)
    periodicity = (height * is_peak).max(axis=1).clip(0, 1) * (1 - quiet / 2)
    return floor * 2 ** octaves[rows[:, 0], path], periodicity


def pitch_range(signals: Sequence[np.ndarray]) -> list[float]:
    """A speaker's floor and ceiling, with room above for emphasised words."""
    f0 = np.concatenate([[], *(track_pitch(signal)[0] for signal in signals)])
    if np.isfinite(f0).sum() < 10:
        return list(WIDE_RANGE)
    low, high = np.nanpercentile(f0, [25, 75])
    return [max(round(0.7 * low), 50), min(round(2 * high), 900)]
