"""Splits of words. Each gives a word its inner fold, or `TEST`."""

from collections.abc import Sequence

import numpy as np

from avf.evaluation.splits import deal, inner_units
from avf.prominence import TEST


def too_few(units: Sequence[str], labels: Sequence[bool], least: int) -> str | None:
    """Why some part of a split would lack a class, if it would."""
    for label, kind in ((True, "prominent"), (False, "non-prominent")):
        count = len({unit for unit, own in zip(units, labels, strict=True) if own == label})
        if count < least:
            return (
                f"has too few {kind} words: they are in {count} utterances, and {least} are needed"
            )
    return None


def with_inner_folds(
    test: np.ndarray,
    units: np.ndarray,
    speakers: np.ndarray,
    labels: np.ndarray,
    *,
    folds: int,
    seed: int,
) -> np.ndarray:
    train, split = ~test, np.full(len(test), TEST, np.int8)
    unseen = not set(speakers[train]) & set(speakers[test])
    inner = inner_units(list(units[train]), list(speakers[train]), unseen, folds)
    split[train] = deal(inner, labels[train].tolist(), folds, seed)
    return split
