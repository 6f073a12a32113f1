"""How late the picture is, from how the lips' movement goes with the sound around a token.

Canonical correlation, learned without labels, gives a few variates of either. Their correlation
peaks at the true lag, and its height says whether the picture belongs to the sound at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avf.audio.mfcc import cepstra
from avf.clip import Timed
from avf.frames import Frames
from avf.projections import canonical_correlation
from avf.rates import FRAME_RATE

LAGS = np.arange(-16, 17) * 0.02  # seconds by which the picture may be late
WINDOW = (-8, -4, 0, 4, 8)  # 10 ms frames of sound that go with one of the picture
CEPSTRA = 7
VARIATES = 12
RIDGE = 0.01
ON_TIME = np.exp(-0.5 * (LAGS / 0.02) ** 2)  # the lags in recordings that count as on time
PRIOR = 0.8 * ON_TIME / ON_TIME.sum() + 0.2 / len(LAGS)
SHARPNESSES = np.geomspace(0.1, 100, 31)
MOST_FRAMES = 40_000  # enough to learn from


def _sound_windows(
    spectra: Sequence[Timed], lips: Sequence[Timed], lags: np.ndarray
) -> tuple[Frames, np.ndarray, np.ndarray]:
    """The sound's features, and (video frames, lags) of the rows that go with each picture.

    Also gives the mask of those rows that are within the sound.
    """
    sound = Frames.of([values for _, values in spectra])
    sound = sound.like(cepstra(sound.data, order=CEPSTRA)).centred()
    times = Frames.of([times for times, _ in lips])
    begins = times.spread(np.array([times[0] for times, _ in spectra]))
    frame = np.round(((times.data - begins)[:, None] - lags) * FRAME_RATE).astype(int)
    last = times.spread(sound.lengths)[:, None] - 1
    rows = frame.clip(0, last) + times.spread(sound.starts)[:, None]
    windows = sound.like(sound.window(WINDOW).reshape(len(sound.data), -1))
    return windows, rows, (frame >= 0) & (frame <= last)


def _movement(lips: Sequence[Timed]) -> Frames:
    """The components' change per second, which is sharper in time than they are."""
    frames, times = Frames.of([values for _, values in lips]), Frames.of([t for t, _ in lips])
    change = np.diff(frames.window([-1, 1]), axis=1)[:, 0]
    return frames.like(change / (np.diff(times.window([-1, 1])) + 1e-6).astype(np.float32))


def _standardised(frames: Frames) -> np.ndarray:
    """Within each scene, so that neither noise nor a dim picture changes the scale."""
    return frames.data / frames.spread(np.sqrt(frames.like(frames.data**2).means()) + 1e-6)


@dataclass
class Synchrony:
    sound: np.ndarray  # (features, variates)
    picture: np.ndarray
    weights: np.ndarray  # (variates,), which sum to one
    sharpness: float = 0  # from correlations to log odds; at 0, no picture is taken to be late

    def correlations(self, spectra: Sequence[Timed], lips: Sequence[Timed]) -> np.ndarray:
        """(tokens, `LAGS`), from the log mel spectra and lip components around each."""
        windows, rows, within = _sound_windows(spectra, lips, LAGS)
        movement = _movement(lips)
        heard = _standardised(windows.like(windows.data @ self.sound))
        seen = _standardised(movement.like(movement.data @ self.picture)) * self.weights
        products = np.column_stack([np.einsum("fv,fv->f", heard[at], seen) for at in rows.T])
        return movement.like(products * within).means()

    def likeliest(self, correlations: np.ndarray, lips: Sequence[Timed]) -> np.ndarray:
        """(tokens,) indices into `LAGS`."""
        return (self.sharpness * _evidence(correlations, lips) + np.log(PRIOR)).argmax(axis=1)


def _evidence(correlations: np.ndarray, lips: Sequence[Timed]) -> np.ndarray:
    """A longer scene's correlation counts for more."""
    seconds = np.array([times[-1] - times[0] for times, _ in lips])
    return correlations * np.sqrt(seconds)[:, None]


def fit_sharpness(correlations: np.ndarray, lips: Sequence[Timed]) -> float:
    """The one that best finds pictures on time, given their out-of-sample `correlations`.

    Where sound and picture say little of each other, as in short clips, it is small.
    """
    evidence = _evidence(correlations, lips)
    odds = np.exp(np.multiply.outer(SHARPNESSES, evidence - evidence.max(axis=1, keepdims=True)))
    chances = odds @ ON_TIME / odds.sum(axis=2)
    return float(SHARPNESSES[np.log(chances + 0.01).mean(axis=1).argmax()])


def fit_synchrony(spectra: Sequence[Timed], lips: Sequence[Timed]) -> Synchrony:
    """From scenes whose picture is, on the whole, on time."""
    step = sum(len(times) for times, _ in lips) // MOST_FRAMES + 1
    windows, rows, _ = _sound_windows(spectra[::step], lips[::step], np.zeros(1))
    sides = windows.data[rows[:, 0]], _movement(lips[::step]).data
    spreads = [side.std(axis=0) + 1e-6 for side in sides]
    sound, picture, correlations = canonical_correlation(
        sides[0] / spreads[0], sides[1] / spreads[1], ridge=RIDGE
    )
    weights = (correlations / (1.01 - correlations**2) + 1e-9)[:VARIATES]
    return Synchrony(
        (sound[:, :VARIATES] / spreads[0][:, None]).astype(np.float32),
        (picture[:, :VARIATES] / spreads[1][:, None]).astype(np.float32),
        (weights / weights.sum()).astype(np.float32),
    )
