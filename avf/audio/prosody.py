"""The acoustic contours of prominence, every 10 ms."""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.signal import tf2sos

from avf.audio.filters import filtered, high_pass
from avf.audio.framing import decibels, frames_of, power_spectra_of
from avf.audio.pitch import PitchRange, track_pitch
from avf.clip import Clip, Timed, frame_times
from avf.rates import HOP, RATE

# ReplayGain's equal-loudness filter at 16 kHz.
# fmt: off
YULE_WALKER = tf2sos(
    (0.44915256608450, -0.14351757464547, -0.22784394429749, -0.01419140100551,
     0.04078262797139, -0.12398163381748, 0.04097565135648, 0.10478503600251,
     -0.01863887810927, -0.03193428438915, 0.00541907748707),
    (1, -0.62820619233671, 0.29661783706366, -0.37256372942400, 0.00213767857124,
     -0.42029820170918, 0.22199650564824, 0.00613424350682, 0.06747620744683,
     0.05784820375801, 0.03222754072173),
)
# fmt: on
EQUAL_LOUDNESS = np.vstack([high_pass(130, RATE), YULE_WALKER])
CONTOURS = ("loudness", "f0", "voicing", "emphasis")
SMOOTHER = np.hanning(9)[1:-1] / 4  # 3 dB down near 10 Hz, and never negative
SPECTRUM_WINDOW = 640
TAPER = np.hanning(SPECTRUM_WINDOW).astype(np.float32)
SPACING = RATE // SPECTRUM_WINDOW
BAND_EDGES = (100, 300, 500, 800, 1200, 1800, 2600, 3600, 5000, 7400)
RUMBLE_HZ = 60
FLOOR = 1e-6  # of the mean power


def loudness(signal: np.ndarray) -> np.ndarray:
    """Smoothed power after the equal-loudness filter, in dB."""
    weighted = filtered(signal, EQUAL_LOUDNESS)
    power = np.convolve(np.square(frames_of(weighted, HOP, HOP)).mean(axis=1), SMOOTHER)[3:-3]
    return decibels(power + FLOOR * power.mean())


def fill_unvoiced(f0: np.ndarray, default: float) -> np.ndarray:
    """Bridge NaN gaps with a cubic that does not overshoot, and hold the ends."""
    voiced = np.flatnonzero(np.isfinite(f0))
    if len(voiced) < 2:
        return np.full(len(f0), default)
    # A level point beyond each end makes the curve arrive flat.
    moments = np.concatenate([[-1], voiced, [len(f0)]])
    curve = PchipInterpolator(moments, np.pad(f0[voiced], 1, "edge"))
    return curve(np.arange(len(f0)))


def power_spectra(signal: np.ndarray) -> np.ndarray:
    """(frames, bins `SPACING` Hz apart), without the rumble."""
    power = power_spectra_of(frames_of(signal, SPECTRUM_WINDOW, HOP), TAPER, SPECTRUM_WINDOW)
    power[:, : int(RUMBLE_HZ / SPACING) + 1] = 0
    return power


def spectral_emphasis(spectra: np.ndarray, f0: np.ndarray) -> np.ndarray:
    """The whole level minus the level below 1.5 f0, in dB."""
    bins = np.arange(int(1.5 * f0.max() / SPACING) + 2)
    below = np.clip(1.5 * f0[:, None] / SPACING - bins + 0.5, 0, 1)
    total, low = spectra.sum(axis=1), (spectra[:, : len(bins)] * below).sum(axis=1)
    return decibels(total + FLOOR * total.mean()) - decibels(low + FLOOR * total.mean())


def prosody_frames(clip: Clip, *, limits: PitchRange) -> Timed:
    """(frames, 13): the paper's `CONTOURS`, then the power between each two `BAND_EDGES`.

    Loudness and spectral emphasis are in dB, f0 in semitones re 100 Hz, voicing from 0 to 1.
    """
    assert clip.sound is not None
    signal = np.pad(clip.sound, (0, -len(clip.sound) % HOP))
    f0, voicing = track_pitch(signal, limits)
    f0 = fill_unvoiced(f0, default=float(np.sqrt(np.prod(limits))))
    spectra = power_spectra(signal)
    bands = np.add.reduceat(spectra, np.array(BAND_EDGES) // SPACING, axis=1)[:, :-1]
    contours = [loudness(signal), 12 * np.log2(f0 / 100), voicing, spectral_emphasis(spectra, f0)]
    values = np.column_stack([*contours, bands + FLOOR * bands.mean()])
    return Timed(frame_times(len(values)), values)
