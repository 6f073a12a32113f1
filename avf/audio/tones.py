"""Beeps, chimes and whistles, such as the prompts of an experiment.

Each test looks for a regularity that a voice does not reach.
"""

import numpy as np

from avf.audio.framing import decibels, frames_of, spectra_of
from avf.rates import HOP, RATE

WINDOW = 512
TAPER = np.hanning(WINDOW).astype(np.float32)
BINS = slice(7, 245)  # from 220 Hz
FREQUENCIES = np.fft.rfftfreq(WINDOW, 1 / RATE)[BINS]
# A voice's lowest harmonic alone can be nearly as steady as a tone.
EMPHASIS = np.sqrt(np.minimum(FREQUENCIES, 2000)).astype(np.float32)
STEADY_DB = -27
PURE_SHARE, LOWEST_PURE_HZ = 0.94, 500
PLAIN_BURST, PLAIN_SOUND = 0.97, 0.965  # shares of the power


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


def _in_one_partial(power: np.ndarray) -> np.ndarray:
    """Each frame's power around its strongest bin."""
    near = power.argmax(axis=1)[:, None] + np.arange(7)
    return np.take_along_axis(np.pad(power, ((0, 0), (3, 3))), near, axis=1).sum(axis=1)


def _pure(power: np.ndarray) -> np.ndarray:
    """Frames with a single partial, above a voice's pitch. It may glide."""
    is_high = FREQUENCIES[power.argmax(axis=1)] > LOWEST_PURE_HZ
    return is_high & (_in_one_partial(power) > PURE_SHARE * power.sum(axis=1))


def _share_in_one_shape(magnitude: np.ndarray) -> float:
    """How much of the power in (frames, bins) has the frames' common spectrum."""
    shape = np.linalg.norm(magnitude, axis=1) @ magnitude
    whole = np.square(magnitude).sum() * (shape @ shape)
    return float(np.square(magnitude @ shape).sum() / whole) if whole else 0.0


def _is_plain(magnitude: np.ndarray, share: float) -> bool:
    """Whether all of (frames, bins) is one partial, or one spectrum as from a buzzer."""
    power = np.square(magnitude)
    is_pure = _in_one_partial(power).sum() > share * power.sum()
    return bool(is_pure or _share_in_one_shape(magnitude) > share)


def _plain_bursts(magnitude: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Frames of plain sounds that start and stop at once."""
    found, loud = np.zeros(len(total), bool), np.flatnonzero(total >= total.max() / 100)
    edged = np.pad(total, 2)
    for burst in np.split(loud, np.flatnonzero(np.diff(loud) > 2) + 1):
        if max(edged[burst[0]], edged[burst[-1] + 4]) < np.median(total[burst]) / 30:
            found[burst] = _is_plain(magnitude[burst], PLAIN_BURST)
    return found


def _spectrum(signal: np.ndarray) -> np.ndarray:
    """(frames, bins), complex, at any gain."""
    scaled = signal / (abs(signal).max() * WINDOW + 1e-20)
    spectrum = spectra_of(frames_of(scaled, WINDOW, HOP), TAPER, WINDOW)
    return spectrum[:, BINS] * EMPHASIS


def tone_frames(signal: np.ndarray) -> np.ndarray:
    """A mask of the 10 ms frames in which a tone is all that is heard, wherever it lies."""
    spectrum = _spectrum(signal)
    magnitude = abs(spectrum)
    power = np.square(magnitude)
    total = power.sum(axis=1)
    audible = total > total.max() / 1e4
    return (
        _runs_of(_steady(spectrum) & audible, frames=3, reach=4)
        | _runs_of(_pure(power) & audible, frames=5, reach=2)
        | _runs_of(_plain_bursts(magnitude, total), frames=6, reach=1)
    )


def is_plainer_than_a_word(sound: np.ndarray) -> bool:
    """For a sound that stands alone. A moment of a word may be this plain, but not all of it."""
    return _is_plain(abs(_spectrum(sound)), PLAIN_SOUND)
