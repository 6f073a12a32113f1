"""Tables that compare methods on the same items and noise. Rates are in percent.

Each method's `replicates` are its error as (conditions, resamples), the data's own first. A method
that cannot hear noise has only the first condition, which is clean speech.
"""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
import pandas as pd

from avf.evaluation.intervals import (
    difference_interval,
    rate_interval,
    reduction_interval,
    snr_gain,
)
from avf.evaluation.resampling import Resampling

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
    resampling: Resampling,
    *,
    items: int,
    audio: str | None,
) -> dict[str, pd.DataFrame]:
    """Means, reductions of the mean, differences per condition, and gains over `audio`."""
    complete = {name: own for name, own in replicates.items() if len(own) == len(conditions)}
    summary = [
        (name, *percent(rate_interval(own.mean(axis=0), resampling, items)))
        for name, own in complete.items()
    ]
    reductions, differences = [], []
    for pair in permutations(replicates, 2):
        shared = min(len(replicates[name]) for name in pair)
        ours, theirs = (replicates[name][:shared] for name in pair)
        reduction = reduction_interval(ours.mean(axis=0), theirs.mean(axis=0), resampling, items)
        reductions.append((*pair, *percent(reduction), shared))
        for condition, first, second in zip(conditions, ours, theirs, strict=False):
            difference = difference_interval(first, second, resampling, items)
            differences.append((*pair, *condition, *percent(difference)))
    keys = ["method", "baseline", "noise", "snr"]
    return {
        "means": pd.DataFrame(summary, columns=["method", "mean", *BOUNDS]),
        "comparisons": pd.DataFrame(
            reductions, columns=[*keys[:2], "reduction", *BOUNDS, "conditions"]
        ),
        "differences": pd.DataFrame(differences, columns=[*keys, "difference", *BOUNDS]),
        "snr_gain": pd.DataFrame(
            _gains(complete, conditions, audio), columns=[*keys, "gain_db", "at_least"]
        ),
    }
