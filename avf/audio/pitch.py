"""Fundamental frequency by Boersma's (1993) autocorrelation method, every 10 ms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

from avf.audio.framing import fast_length, power_spectra_of
from avf.audio.periodicity import WORK_RATE, autocorrelation
from avf.clip import Timed
from avf.rates import HOP, RATE

WIDE_RANGE = (60.0, 600.0)
PRAATS_RANGE = (75.0, 600.0)
CANDIDATES = 6
SILENCE_THRESHOLD = 0.03
JUMP_COST = 0.35
VOICING_COST = 0.14
PitchRange = Sequence[float]


class _Style(NamedTuple):
    voicing_threshold: float
    octave_cost: float  # a candidate's gain for each octave above the floor


FOR_FEATURES = _Style(0.45, 0.02)
# Praat's threshold of 0.45 goes with costs that count from the ceiling, three octaves up.
AS_PRAAT = _Style(0.48, 0.01)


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


def _peaks(products: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The frame, the lag from `first` up and the height of each local maximum, by a parabola."""
    rises = products[:, first:] > products[:, first - 1 : -1]
    frame, lag = np.divmod(np.flatnonzero(rises[:, :-1] & ~rises[:, 1:]), rises.shape[1] - 1)
    before, middle, after = (products[frame, first + lag + step] for step in (-1, 0, 1))
    shift = 0.5 * (after - before) / np.maximum(2 * middle - before - after, 1e-9)
    height = np.minimum(middle + 0.25 * (after - before) * shift, 1)
    return frame, (first + lag).astype(np.float32) + shift, height


def _track(
    products: np.ndarray, amplitude: np.ndarray, lag_rate: float, limits: PitchRange, style: _Style
) -> tuple[np.ndarray, np.ndarray]:
    """From (frames, lags) of autocorrelation, with `lag_rate` lags a second."""
    floor, ceiling = limits
    frame, lag, height = _peaks(products, max(int(lag_rate / ceiling), 1))
    peak_octaves = np.log2(lag_rate / floor / lag)
    peak_merit = height + style.octave_cost * peak_octaves
    # Each frame's best peaks are its candidates from the second on.
    order = np.argsort(100.0 * frame - peak_merit.clip(min=-9))
    rank = np.arange(len(frame)) - np.searchsorted(frame, frame)
    kept, column = order[rank < CANDIDATES], 1 + rank[rank < CANDIDATES]
    merit = np.full((len(products), 1 + CANDIDATES), -9, np.float32)
    octaves = np.zeros_like(merit)
    merit[frame[kept], column], octaves[frame[kept], column] = peak_merit[kept], peak_octaves[kept]

    loudness = amplitude / (amplitude.max() + 1e-30)
    quiet = np.maximum(0, 2 - loudness * (1 + style.voicing_threshold) / SILENCE_THRESHOLD)
    merit[:, 0], octaves[:, 0] = style.voicing_threshold + quiet, np.nan
    chosen = octaves[np.arange(len(merit)), _best_path(merit, octaves)]
    highest = np.zeros(len(merit), height.dtype)
    np.maximum.at(highest, frame, height)
    return floor * 2 ** chosen.astype(float), highest * (1 - quiet / 2)


def track_pitch(
    signal: np.ndarray, limits: PitchRange = WIDE_RANGE
) -> tuple[np.ndarray, np.ndarray]:
    """f0 in Hz (NaN where unvoiced), and the periodicity from 0 to 1.

    It hears only the band below about 1 kHz, and so holds up in noise.
    """
    products, amplitude = autocorrelation(signal, limits[0])
    return _track(products, amplitude, 2 * WORK_RATE, limits, FOR_FEATURES)


def measure_pitch(signal: np.ndarray) -> Timed:
    """f0 in Hz as phoneticians know it: from the whole band, and with Praat's defaults.

    As there, the frames lie evenly about the middle of the signal, and wholly within it.
    """
    width = round(3 * RATE / PRAATS_RANGE[0])
    if len(signal) < width:
        return Timed(np.empty(0), np.empty(0))
    first = (len(signal) - width) % HOP // 2
    frames = np.lib.stride_tricks.sliding_window_view(signal[first:], width)[::HOP]
    taper = np.hanning(width + 2)[1:-1].astype(np.float32)
    frames = frames - frames.mean(axis=1, keepdims=True)
    size = fast_length(3 * width // 2)
    power = power_spectra_of(np.vstack([frames, np.ones_like(taper)]), taper, size)
    # The lags are half samples.
    products = fft.irfft(power, 2 * size)[:, : 2 * width // 3 + 2]
    products = products / (products[:, :1] + 1e-30)
    middle = slice(width // 3, 2 * width // 3)
    amplitude = abs(frames[:, middle] * taper[middle]).max(axis=1)
    f0, _ = _track(products[:-1] / products[-1], amplitude, 2 * RATE, PRAATS_RANGE, AS_PRAAT)
    return Timed((first + width / 2 + HOP * np.arange(len(f0))) / RATE, f0)


def pitch_range(signals: Sequence[np.ndarray]) -> list[float]:
    """A speaker's floor and ceiling, with room above for emphasised words."""
    f0 = np.concatenate([[], *(track_pitch(signal)[0] for signal in signals)])
    if np.isfinite(f0).sum() < 10:
        return list(WIDE_RANGE)
    low, high = np.nanpercentile(f0, [25, 75])
    return [max(round(0.7 * low), 50), min(round(2 * high), 900)]
