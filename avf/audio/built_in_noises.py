"""The built-in noises, made from long-term spectra."""

import numpy as np

from avf.audio import BUILT_IN_NOISES, MADE_UP
from avf.rates import RATE

SYNTHETIC_SAMPLES = 1 << 19  # 33 s

# Third-octave band power in dB re the 1 kHz band, measured on NOISEX-92 excerpts. The first
# column is the band's centre in Hz; the first band spans 0 to 22 Hz. F-16 ends at 3150 Hz.
MEASURED = BUILT_IN_NOISES[2:]
BANDS = np.array(
    [
        [11, 35.4, 5.5, -0.6, 2.2, 1.6],
        [25, 26.7, -6.5, 0.1, -4.8, -9.6],
        [31.5, 26.7, -3.5, -6.4, -1.9, -15.0],
        [40, 26.1, 4.4, -3.9, 0.7, -14.7],
        [50, 23.7, -5.5, 0.6, -1.4, -12.4],
        [63, 21.4, -2.9, -1.5, -1.3, -16.1],
        [80, 19.6, 1.3, -2.0, 3.9, -15.6],
        [100, 20.8, -0.7, -2.2, 2.2, -2.4],
        [125, 22.1, 0.5, -2.5, 2.5, 3.4],
        [160, 15.6, 2.4, -1.3, 5.7, 6.2],
        [200, 14.6, -1.9, 0.2, 5.9, 4.0],
        [250, 9.1, 1.0, 2.9, 15.0, 3.2],
        [315, 7.3, 1.8, -1.5, 5.3, 5.2],
        [400, 4.4, 3.1, -1.1, 5.5, 5.8],
        [500, 3.0, 4.2, -0.2, 3.8, 6.6],
        [630, 5.2, 6.3, 0.5, 6.6, 5.7],
        [800, 2.9, 3.8, 1.1, 2.1, 2.7],
        [1000, 0.0, 0.0, 0.0, 0.0, 0.0],
        [1250, -0.1, 1.6, -1.5, -1.2, 0.7],
        [1600, -3.0, 0.5, -2.2, -1.3, -0.4],
        [2000, -6.3, -1.9, -2.7, -3.5, -3.6],
        [2500, -8.2, 4.4, -3.3, -3.1, -4.3],
        [3150, -10.5, -2.1, -3.5, -2.3, -7.0],
        [4000, -15.2, np.nan, -3.7, -0.6, -10.1],
        [5000, -19.3, np.nan, -4.6, -0.3, -14.7],
        [6300, -20.8, np.nan, -4.2, 0.8, -16.0],
        [8000, -22.3, np.nan, -4.6, -1.8, -17.4],
    ]
)
THIRD_OCTAVE = 2 ** (1 / 6) - 2 ** (-1 / 6)


def density(name: str, frequencies: np.ndarray) -> np.ndarray:
    """Relative power per Hz. Beyond the measured bands it holds the nearest band's value."""
    if name == "white":
        return np.ones_like(frequencies)
    if name == "pink":
        return 1 / np.maximum(frequencies, 20)
    centres, power = BANDS[:, 0], BANDS[:, 1 + MEASURED.index(name)]
    per_hz = power - 10 * np.log10(np.r_[22, THIRD_OCTAVE * centres[1:]])
    known = np.isfinite(per_hz)
    upper_edges = np.r_[22, centres[known][1:-1] * 2 ** (1 / 6)]
    return 10 ** (per_hz[known][np.searchsorted(upper_edges, frequencies)] / 10)


def _made_up(rng: np.random.Generator) -> np.ndarray:
    """Every two seconds another random spectrum, which swells and fades by a random amount."""
    from scipy.ndimage import zoom
    from scipy.signal import istft

    stretches, frames, bins = 64, 128, 257
    octaves = np.log2(np.maximum(np.linspace(0, RATE / 2, bins), 100) / 1000)

    def wander(times: int, bands: int) -> np.ndarray:
        """(frames, bins), smooth between so many knots."""
        knots = zoom(rng.standard_normal((times, bands)), (frames / times, 1), order=1)
        places = np.linspace(octaves[0], octaves[-1], bands)
        return np.array([np.interp(octaves, places, row) for row in knots])

    gains = []
    for _ in range(stretches):
        steady = rng.uniform(-8, 2) * octaves + rng.uniform(0, 5) * wander(1, 8)
        swell = 5 * rng.random() ** 2 * (wander(16, 1) + 0.7 * wander(24, 4))
        gain = 10 ** ((steady + swell) / 20)
        gains.append(gain / np.sqrt(np.square(gain[:, abs(octaves) < 1.8]).mean()))
    spectra = np.vstack(gains) * rng.standard_normal((stretches * frames, 2 * bins)).view(complex)
    noise = istft(spectra.T)[1].astype(np.float32)
    return noise / noise.std()


def built_in_noise(name: str, rng: np.random.Generator) -> np.ndarray:
    """Gaussian noise of unit power. The steady ones loop without a seam."""
    if name == MADE_UP:
        return _made_up(rng)
    power = density(name, np.fft.rfftfreq(SYNTHETIC_SAMPLES, 1 / RATE))
    phases = rng.standard_normal(2 * len(power), np.float32).view(np.complex64)
    noise = np.fft.irfft(phases * np.sqrt(power).astype(np.float32))
    return noise / noise.std()
