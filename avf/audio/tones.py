"""Beeps, chimes and whistles, such as the prompts of an experiment.

Each of three tests looks for a regularity that a voice does not reach.
"""

import numpy as np

from avf.audio.filters import decibels, frames_of
from avf.rates import FRAME_RATE, RATE

WINDOW = 512
TAPER = np.hanning(WINDOW).astype(np.float32)
BINS = slice(7, 245)  # from 220 Hz
FREQUENCIES = np.fft.rfftfreq(WINDOW, 1 / RATE)[BINS]
# A voice's lowest harmonic alone can be nearly as steady as a tone.
EMPHASIS = np.sqrt(np.minimum(FREQUENCIES, 2000)).astype(np.float32)
STEADY_DB = -27
PURE_SHARE, LOWEST_PURE_HZ = 0.94, 500
UNCHANGING_SHARE = 0.97


def _runs_of(mask: np.ndarray, frames: int, reach: int) -> np.ndarray:
    """The runs of at least `frames` true values, each longer by `reach` at both ends."""
    whole = np.convolve(mask, np.ones(frames)) >= frames
    return np.convolve(whole, np.ones(frames + 2 * reach))[frames - 1 + reach :][: len(mask)] > 0


def _steady(spectrum: np.ndarray) -> np.ndarray:
    """Frames whose partials change in phase and level just as they did 20 ms before."""
    padded = np.pad(spectrum, ((2, 2), (0, 0)))
    squared = spectrum * spectrum
    error = np.square(abs(padded[:-4] * padded[4:] - squared)).sum(axis=1)
    return decibels(error) - decibels(np.square(abs(squared)).sum(axis=1)) < STEADY_DB


def _pure(power: np.ndarray) -> np.ndarray:
    """Frames with a single partial, above a voice's pitch. It may glide."""
    peak = power.argmax(axis=1)
    near = (peak[:, None] + np.arange(-3, 4)).clip(0, power.shape[1] - 1)
    in_peak = np.take_along_axis(power, near, axis=1).sum(axis=1)
    return (in_peak > PURE_SHARE * power.sum(axis=1)) & (FREQUENCIES[peak] > LOWEST_PURE_HZ)


def _unchanging(magnitude: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Frames of bursts that start and stop at once, and keep one spectrum, as a buzzer does."""
    found, loud = np.zeros(len(total), bool), np.flatnonzero(total >= total.max() / 100)
    edged = np.pad(total, 2)
    for burst in np.split(loud, np.flatnonzero(np.diff(loud) > 2) + 1):
        own, power = magnitude[burst], total[burst]
        if max(edged[burst[0]], edged[burst[-1] + 4]) < np.median(power) / 30:
            shape = np.sqrt(power) @ own
            along = np.square(own @ shape).sum()
            found[burst] = along > UNCHANGING_SHARE * power.sum() * (shape @ shape)
    return found


def tone_frames(signal: np.ndarray) -> np.ndarray:
    """A mask of the 10 ms frames in which a tone is all that is heard."""
    scaled = signal / (abs(signal).max() * WINDOW + 1e-20)
    spectrum = np.fft.rfft(frames_of(scaled, WINDOW, RATE // FRAME_RATE) * TAPER)[:, BINS]
    spectrum *= EMPHASIS
    magnitude = abs(spectrum)
    power = np.square(magnitude)
    total = power.sum(axis=1)
    audible = total > total.max() / 1e4
    return (
        _runs_of(_steady(spectrum) & audible, frames=3, reach=4)
        | _runs_of(_pure(power) & audible, frames=5, reach=2)
        | _runs_of(_unchanging(magnitude, total), frames=8, reach=1)
    )
