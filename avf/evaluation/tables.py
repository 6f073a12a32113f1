"""The tables that every study has. They compare methods on the same items and noise, in percent.

A method has an `Outcome` for each condition or, with stored features, for the first few alone.
Its `replicates` are (conditions, resamples).
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from avf.conditions import Condition
from avf.evaluation.intervals import (
    difference_interval,
    rate_interval,
    reduction_interval,
    snr_gain,
)
from avf.evaluation.sample import Outcome, Sample
from avf.studies import Metric

KEYS = ["method", *Condition._fields]
PAIR_KEYS = ["method", "baseline", *Condition._fields]
BOUNDS = ["ci_low", "ci_high"]
Outcomes = Mapping[str, Sequence[Outcome]]
Replicates = Mapping[str, np.ndarray]
AudioForms = Mapping[str, str]  # by fused method: the same without the picture


def percent(fractions: Iterable[float], of: float = 1) -> list[float]:
    return [100 * of * fraction for fraction in fractions]


def _shares(sample: Sample, *replicates: np.ndarray) -> tuple[Any, ...]:
    """The arguments for an interval, with the rates as shares of their ceiling."""
    ceiling = sample.ceiling(*replicates)
    shares = (rates / ceiling for rates in replicates)
    return *shares, sample.resampling, round(sample.events * ceiling)


def rate_in_percent(replicates: np.ndarray, sample: Sample) -> list[float]:
    """The rate, and the bounds of its interval."""
    return percent(rate_interval(*_shares(sample, replicates)), sample.ceiling(replicates))


def _keyed(outcomes: Outcomes, conditions: Sequence[Condition]) -> list[tuple[dict, Outcome]]:
    return [
        ({"method": method, **condition._asdict()}, outcome)
        for method, by_condition in outcomes.items()
        for condition, outcome in zip(conditions, by_condition, strict=False)
    ]


def rate_table(
    metric: Metric, outcomes: Outcomes, conditions: Sequence[Condition], sample: Sample
) -> pd.DataFrame:
    rows = []
    for key, outcome in _keyed(outcomes, conditions):
        rate, low, high = rate_in_percent(outcome.replicates, sample)
        size = {metric.counted: sample.counts.sum()}
        interval = {metric.column: rate, "ci_low": low, "ci_high": high}
        rows.append(key | size | outcome.figures | interval)
    return pd.DataFrame(rows)


def _speaker_table(
    metric: Metric, outcomes: Outcomes, conditions: Sequence[Condition], sample: Sample
) -> pd.DataFrame:
    speakers = {"speaker": sample.speakers, metric.counted: sample.counts}
    keyed = _keyed(outcomes, conditions)
    parts = [pd.DataFrame(key | speakers | outcome.speakers) for key, outcome in keyed]
    return pd.concat(parts, ignore_index=True)


def _means(replicates: Replicates, sample: Sample) -> pd.DataFrame:
    rows = [
        (method, *rate_in_percent(by_condition.mean(axis=0), sample))
        for method, by_condition in replicates.items()
    ]
    return pd.DataFrame(rows, columns=["method", "mean", *BOUNDS])


def _paired(
    replicates: Replicates, conditions: Sequence[Condition], sample: Sample
) -> dict[str, pd.DataFrame]:
    """For every pair, the reduction of the mean and the difference in each condition."""
    reductions, differences = [], []
    for method, baseline in permutations(replicates, 2):
        shared = min(len(replicates[method]), len(replicates[baseline]))
        ours, theirs = replicates[method][:shared], replicates[baseline][:shared]
        means = ours.mean(axis=0), theirs.mean(axis=0)
        reduction = reduction_interval(*_shares(sample, *means))
        reductions.append((method, baseline, *percent(reduction), shared))
        for condition, first, second in zip(conditions, ours, theirs, strict=False):
            difference = difference_interval(*_shares(sample, first, second))
            points = percent(difference, sample.ceiling(first, second))
            differences.append((method, baseline, *condition, *points))
    reduction_columns = ["method", "baseline", "reduction", *BOUNDS, "conditions"]
    return {
        "comparisons": pd.DataFrame(reductions, columns=reduction_columns),
        "differences": pd.DataFrame(differences, columns=[*PAIR_KEYS, "difference", *BOUNDS]),
    }


def _video_gains(
    replicates: Replicates, conditions: Sequence[Condition], sample: Sample, forms: AudioForms
) -> pd.DataFrame:
    """The relative reduction in each condition."""
    rows = []
    for method, form in forms.items():
        for condition, *pair in zip(conditions, replicates[method], replicates[form], strict=False):
            reduction = reduction_interval(*_shares(sample, *pair))
            rows.append((method, form, *condition, *percent(reduction)))
    return pd.DataFrame(rows, columns=[*PAIR_KEYS, "reduction", *BOUNDS])


def _snr_gains(
    replicates: Replicates, conditions: Sequence[Condition], forms: AudioForms
) -> pd.DataFrame:
    rows = []
    for noise, degradation in dict.fromkeys((each.noise, each.degradation) for each in conditions):
        rising = sorted(c for c in conditions if (c.noise, c.degradation) == (noise, degradation))
        snrs = np.array([condition.snr for condition in rising])
        indices = [conditions.index(condition) for condition in rising]
        for method, form in forms.items():
            if len(rising) > 1 and len(replicates[method]) > indices[0]:
                at_lowest = replicates[method][indices[0], 0]
                gain = snr_gain(snrs, replicates[form][indices, 0], at_lowest)
                rows.append((method, form, *rising[0], *gain))
    return pd.DataFrame(rows, columns=[*PAIR_KEYS, "gain_db", "at_least"])


def shared_tables(
    metric: Metric,
    outcomes: Outcomes,
    conditions: Sequence[Condition],
    sample: Sample,
    audio_forms: AudioForms,
) -> dict[str, pd.DataFrame]:
    replicates = {
        method: np.array([outcome.replicates for outcome in by_condition])
        for method, by_condition in outcomes.items()
    }
    complete = {name: rates for name, rates in replicates.items() if len(rates) == len(conditions)}
    return {
        metric.table: rate_table(metric, outcomes, conditions, sample),
        "speakers": _speaker_table(metric, outcomes, conditions, sample),
        "means": _means(complete, sample),
        "snr_gain": _snr_gains(replicates, conditions, audio_forms),
        "video_gain": _video_gains(replicates, conditions, sample, audio_forms),
        **_paired(replicates, conditions, sample),
    }
