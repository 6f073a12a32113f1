"""95% intervals from the replicates of rates in [0, 1].

Each is the wider of two: one for other utterances and, with enough speakers, one for other
speakers. A few speakers can agree by chance, and a few errors say little about their own spread.
"""

import numpy as np
from scipy.special import betaincinv, expit, logit

from avf.evaluation.resampling import NORMAL_QUANTILE, Resampling

Interval = tuple[float, float, float]  # estimate, low, high
UNDEFINED = (np.nan, np.nan, np.nan)
# Both from simulations of speakers whose log odds of an error are normal: see tests/evaluation.
SKEW = 0.4  # by this share, the speakers' interval reaches further up near a rate of zero
LARGEST_FACTOR = 10  # by which other speakers' odds of an error can be higher


def _binomial_bounds(rate: float, count: float) -> tuple[float, float]:
    """Wilson's interval, widened to Jeffreys's, which reaches lower after one or two errors."""
    spread = NORMAL_QUANTILE**2 / count
    centre, half = rate + spread / 2, np.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    low, high = betaincinv(rate * count + 0.5, (1 - rate) * count + 0.5, [0.025, 0.975])
    return min(low, (centre - half) / (1 + spread)), max(high, (centre + half) / (1 + spread))


def _with_harder_speakers(replicates: np.ndarray, resampling: Resampling) -> float:
    """An upper bound. Low rates differ by factors, so a small sample tends to lack the worst."""
    rate = replicates[0]
    if not 0 < rate < 0.5:
        return rate
    reach = resampling.speaker_reach(replicates) / (rate * (1 - rate))
    reach *= 1 + SKEW * (1 - 2 * rate) ** 2
    return float(expit(logit(rate) + min(reach, np.log(LARGEST_FACTOR))))


def rate_interval(replicates: np.ndarray, resampling: Resampling, count: int) -> Interval:
    """A binomial interval for as many independent items as the replicates' spread amounts to.

    Where there is no spread, as with no errors, that is their `count`.
    """
    rate = float(replicates[0])
    if not np.isfinite(rate):
        return UNDEFINED
    reach = resampling.utterance_reach(resampling.utterance_variance(replicates), as_floor=True)
    reach = max(reach, resampling.speaker_reach(replicates))
    has_spread = reach > 1e-9 and 0 < rate < 1
    effective = rate * (1 - rate) * (NORMAL_QUANTILE / reach) ** 2 if has_spread else count
    low, high = _binomial_bounds(rate, effective)
    high = max(high, _with_harder_speakers(replicates, resampling))
    return rate, float(np.clip(low, 0, rate)), float(np.clip(high, rate, 1))


def _one_error(first: np.ndarray, second: np.ndarray, resampling: Resampling, count: int) -> float:
    """By how much one wrong item moves these rates: less if it is wrong in few conditions."""
    variance = sum(resampling.utterance_variance(rates) for rates in (first, second))
    binomial = sum(rates[0] * (1 - rates[0]) for rates in (first, second))
    return variance / binomial if variance > 1e-18 and binomial > 0 else 1 / count


def _paired_reach(
    method: np.ndarray, baseline: np.ndarray, resampling: Resampling, count: int
) -> float:
    """Of the difference, over utterances.

    With one imagined item for each side, it takes six errors to none to be clear, as in the exact
    sign test.
    """
    imagined = 2 * _one_error(method, baseline, resampling, count) ** 2
    return resampling.utterance_reach(resampling.utterance_variance(method - baseline) + imagined)


def difference_interval(
    method: np.ndarray, baseline: np.ndarray, resampling: Resampling, count: int
) -> Interval:
    """For method − baseline."""
    difference, both = method - baseline, (method + baseline) / 2
    if not np.isfinite(estimate := float(difference[0])):
        return UNDEFINED
    reach = max(
        _paired_reach(method, baseline, resampling, count), resampling.speaker_reach(difference)
    )
    # Harder speakers would scale the difference up with the errors.
    scaled = estimate and estimate * _with_harder_speakers(both, resampling) / both[0]
    return estimate, min(estimate - reach, scaled), max(estimate + reach, scaled)


def reduction_interval(
    method: np.ndarray, baseline: np.ndarray, resampling: Resampling, count: int
) -> Interval:
    """For 1 − method / baseline. A ratio's uncertainty is nearly symmetric in its logarithm."""
    if not (baseline[0] > 0 and np.isfinite(method[0])):
        return UNDEFINED
    half_error = _one_error(method, baseline, resampling, count) / 2
    ours, theirs = method + half_error, baseline + half_error
    logarithm, difference = np.log(ours / theirs), method[0] - baseline[0]

    variance = resampling.utterance_variance(method / ours[0] - baseline / theirs[0])
    variance += 2 * half_error**2 * (ours[0] ** -2 + theirs[0] ** -2)
    over_utterances = resampling.utterance_reach(variance, as_floor=True)
    # What the utterances leave unclear in points stays unclear as a ratio.
    per_point = logarithm[0] / difference if abs(difference) > 1e-12 else 1 / ours[0]
    as_in_points = per_point * _paired_reach(method, baseline, resampling, count)
    # A few speakers' logarithms have heavy tails, and harder speakers would bring the ratio to 1.
    over_speakers = resampling.speaker_reach(logarithm)
    over_speakers += SKEW / 2 * min(over_speakers, 1) ** 2
    over_speakers += SKEW * abs(difference) * resampling.speaker_reach(np.log(ours + theirs))

    reach = max(over_utterances, as_in_points, over_speakers)
    ratio = float(method[0] / baseline[0])
    low, high = np.exp(logarithm[0] - reach), np.exp(logarithm[0] + reach)
    return 1 - ratio, 1 - max(float(high), ratio), 1 - min(float(low), ratio)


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
