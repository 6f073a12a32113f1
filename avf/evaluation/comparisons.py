"""Tables that compare methods on the same items and noise. Rates are in percent.

Each method's `replicates` are its error as (conditions, resamples), the data's own first.
"""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
import pandas as pd

from avf.evaluation.intervals import interval, rate_interval, relative_reduction, snr_gain

Condition = tuple[str, float]
BOUNDS = ["ci_low", "ci_high"]


def percent(values: Sequence[float]) -> list[float]:
    return [100 * value for value in values]


def named_conditions(conditions: Sequence[Sequence]) -> list[Condition]:
    return [(noise, np.inf if snr is None else float(snr)) for noise, snr in conditions]


def _gains(
    replicates: Mapping[str, np.ndarray], conditions: Sequence[Condition], audio: str | None
) -> list[tuple]:
    rows = []
    for noise in sorted({noise for noise, _ in conditions}):
        own = sorted((snr, i) for i, (name, snr) in enumerate(conditions) if name == noise)
        snrs, indices = np.array([snr for snr, _ in own]), [i for _, i in own]
        for method in (m for m in replicates if audio and m != audio and len(own) > 1):
            gain = snr_gain(
                snrs, replicates[str(audio)][indices, 0], replicates[method][indices[0], 0]
            )
            rows.append((method, audio, noise, snrs[0], *gain))
    return rows


def compare(
    replicates: Mapping[str, np.ndarray],
    conditions: Sequence[Condition],
    *,
    items: int,
    jackknife: bool,
    audio: str | None,
) -> dict[str, pd.DataFrame]:
    """Means, reductions of the mean, differences per condition, and gains over `audio`."""
    means = {method: own.mean(axis=0) for method, own in replicates.items()}
    pairs = list(permutations(replicates, 2))
    summary = [
        (m, *percent(rate_interval(own, items, jackknife=jackknife))) for m, own in means.items()
    ]
    reductions = [
        (a, b, *percent(relative_reduction(means[a], means[b], jackknife=jackknife)))
        for a, b in pairs
    ]
    differences = [
        (a, b, *condition, *percent(interval(difference, jackknife=jackknife)))
        for a, b in pairs
        for condition, difference in zip(conditions, replicates[a] - replicates[b], strict=True)
    ]
    keys = ["method", "baseline", "noise", "snr"]
    return {
        "means": pd.DataFrame(summary, columns=["method", "mean", *BOUNDS]),
        "comparisons": pd.DataFrame(reductions, columns=[*keys[:2], "reduction", *BOUNDS]),
        "differences": pd.DataFrame(differences, columns=[*keys, "difference", *BOUNDS]),
        "snr_gain": pd.DataFrame(
            _gains(replicates, conditions, audio), columns=[*keys, "gain_db", "at_least"]
        ),
    }
