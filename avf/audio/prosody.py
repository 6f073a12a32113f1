"""The acoustic contours of prominence, every 10 ms."""

import numpy as np

from avf.audio.filters import apply_filter, decibels, frames_of, high_pass
from avf.audio.pitch import PitchRange, track_pitch
from avf.rates import HOP, RATE

# ReplayGain's equal-loudness filter at 16 kHz.
# fmt: off
EQUAL_LOUDNESS = (
    high_pass(130, RATE),
    (
        (0.44915256608450, -0.14351757464547, -0.22784394429749, -0.01419140100551,
         0.04078262797139, -0.12398163381748, 0.04097565135648, 0.10478503600251,
         -0.01863887810927, -0.03193428438915, 0.00541907748707),
        (1, -0.62820619233671, 0.29661783706366, -0.37256372942400, 0.00213767857124,
         -0.42029820170918, 0.22199650564824, 0.00613424350682, 0.06747620744683,
         0.05784820375801, 0.03222754072173),
    ),
)
# fmt: on
SMOOTHER = np.hanning(9)[1:-1] / 4  # 3 dB down near 10 Hz, and never negative
SPECTRUM_WINDOW = 640
SPACING = RATE // SPECTRUM_WINDOW
BAND_EDGES = (100, 300, 500, 800, 1200, 1800, 2600, 3600, 5000, 7400)
RUMBLE_HZ = 60
FLOOR = 1e-6  # of the mean power


def loudness(signal: np.ndarray) -> np.ndarray:
    """Smoothed power after the equal-loudness filter, in dB."""
    weighted = apply_filter(signal, EQUAL_LOUDNESS, ring=1024)
    power = np.convolve(np.square(frames_of(weighted, HOP, HOP)).mean(axis=1), SMOOTHER)[3:-3]
    return decibels(power + FLOOR * power.mean())


def fill_unvoiced(f0: np.ndarray, default: float) -> np.ndarray:
    """Bridge NaN gaps with a cubic that does not overshoot, and hold the ends."""
    voiced = np.flatnonzero(np.isfinite(f0))
    if len(voiced) < 2:
        return np.full(len(f0), default)
    values, widths = f0[voiced], np.diff(voiced)
    chords = np.diff(values) / widths
    # Fritsch and Butland's slopes, as in SciPy's PCHIP, whose import would take a quarter of a job.
    before, after = 2 * widths[1:] + widths[:-1], widths[1:] + 2 * widths[:-1]
    product = chords[:-1] * chords[1:]
    divisor = np.where(product > 0, before * chords[1:] + after * chords[:-1], np.inf)
    slopes = np.pad((before + after) * product / divisor, 1)
    position = np.interp(np.arange(len(f0)), voiced, np.arange(len(voiced)))
    k = np.minimum(position.astype(int), len(widths) - 1)
    t = position - k
    bend = (slopes[k] - chords[k]) * (1 - t) - (slopes[k + 1] - chords[k]) * t
    return values[k] + widths[k] * t * (chords[k] + (1 - t) * bend)


def power_spectra(signal: np.ndarray) -> np.ndarray:
    """(frames, bins `SPACING` Hz apart), without the rumble."""
    taper = np.hanning(SPECTRUM_WINDOW).astype(np.float32)
    spectrum = np.fft.rfft(frames_of(signal, SPECTRUM_WINDOW, HOP) * taper)
    power = spectrum.real**2 + spectrum.imag**2
    power[:, : int(RUMBLE_HZ / SPACING) + 1] = 0
    return power


def spectral_emphasis(spectra: np.ndarray, f0: np.ndarray) -> np.ndarray:
    """The whole level minus the level below 1.5 f0, in dB."""
    bins = np.arange(int(1.5 * f0.max() / SPACING) + 2)
    below = np.clip(1.5 * f0[:, None] / SPACING - bins + 0.5, 0, 1)
    total, low = spectra.sum(axis=1), (spectra[:, : len(bins)] * below).sum(axis=1)
    return decibels(total + FLOOR * total.mean()) - decibels(low + FLOOR * total.mean())


def contours(signal: np.ndarray, limits: PitchRange) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The paper's contours, and (frames, bands) of power between `BAND_EDGES`.

    Loudness and spectral emphasis are in dB, f0 in semitones re 100 Hz, voicing from 0 to 1.
    """
    signal = np.pad(signal, (0, -len(signal) % HOP))
    f0, voicing = track_pitch(signal, limits)
    f0, spectra = fill_unvoiced(f0, float(np.sqrt(np.prod(limits)))), power_spectra(signal)
    bands = np.add.reduceat(spectra, np.array(BAND_EDGES) // SPACING, axis=1)[:, :-1]
    curves = {
        "loudness": loudness(signal),
        "f0": 12 * np.log2(f0 / 100),
        "voicing": voicing,
        "emphasis": spectral_emphasis(spectra, f0),
    }
    return curves, bands + FLOOR * bands.mean()
