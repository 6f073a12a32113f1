"""95% intervals. `replicates` holds a statistic's value on the data, then on each resample."""

import numpy as np
from scipy.special import stdtrit

Interval = tuple[float, float, float]  # estimate, low, high


def interval(replicates: np.ndarray, *, jackknife: bool) -> Interval:
    estimate, others = float(replicates[0]), replicates[1:]
    others = others[np.isfinite(others)]
    if len(others) < 2 or not np.isfinite(estimate):
        return estimate, np.nan, np.nan
    if not jackknife:
        low, high = np.percentile(others, [2.5, 97.5])
        return estimate, min(float(low), estimate), max(float(high), estimate)
    half = float(stdtrit(len(others) - 1, 0.975) * np.sqrt((len(others) - 1) * others.var()))
    return estimate, estimate - half, estimate + half


def wilson(rate: float, count: int) -> tuple[float, float]:
    spread = 1.96**2 / count
    half = np.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    return (rate + spread / 2 - half) / (1 + spread), (rate + spread / 2 + half) / (1 + spread)


def rate_interval(replicates: np.ndarray, count: int, *, jackknife: bool) -> Interval:
    """For a rate in [0, 1]. Where all resamples agree, as with no errors, Wilson's stands in."""
    estimate, low, high = interval(replicates, jackknife=jackknife)
    if np.isfinite(estimate) and not high - low > 1e-9:
        low, high = wilson(estimate, count)
    return estimate, float(np.clip(low, 0, estimate)), float(np.clip(high, estimate, 1))


def relative_reduction(method: np.ndarray, baseline: np.ndarray, *, jackknife: bool) -> Interval:
    """1 − method / baseline, from paired replicates of their mean errors."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(baseline > 0, method / baseline, np.nan)
    if (ratio > 0).all():  # a ratio's uncertainty is nearly symmetric in its logarithm
        estimate, low, high = np.exp(interval(np.log(ratio), jackknife=jackknife))
    elif jackknife and baseline[0] > 0:
        # With a handful of errors, the ratio itself can look steady by chance.
        estimate, low, high = interval(1 + (method - baseline) / baseline[0], jackknife=True)
    else:
        estimate, low, high = interval(ratio, jackknife=jackknife)
    return 1 - estimate, 1 - high, 1 - max(low, 0)


def snr_gain(snrs: np.ndarray, audio: np.ndarray, error: float) -> tuple[float, bool]:
    """How many dB above the lowest of the rising `snrs` audio alone gets down to `error`.

    The flag says that it never does within them, so the gain is at least this. NaN is no gain.
    """
    if error > audio[0]:
        return np.nan, False
    if error < audio.min():
        return float(snrs[-1] - snrs[0]), True
    reached = int(np.argmax(audio <= error))
    pair = [reached, max(reached - 1, 0)]
    return float(np.interp(error, audio[pair], snrs[pair]) - snrs[0]), False
