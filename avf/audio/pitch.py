"""Fundamental frequency by Boersma's (1993) autocorrelation method, every 10 ms."""

from collections.abc import Sequence

import numpy as np

from avf.audio.periodicity import WORK_RATE, autocorrelation

WIDE_RANGE = (60.0, 600.0)
CANDIDATES = 6
VOICING_THRESHOLD = 0.45
SILENCE_THRESHOLD = 0.03
OCTAVE_COST = 0.02
JUMP_COST = 0.35
VOICING_COST = 0.14
PitchRange = Sequence[float]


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
    products, amplitude = autocorrelation(signal, floor)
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
