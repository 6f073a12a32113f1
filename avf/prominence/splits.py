"""Splits of words. Each gives a word its inner fold, or `TEST`."""

import math
from collections.abc import Sequence

import numpy as np

from avf.evaluation.splits import deal_folds, inner_units
from avf.prominence import TEST


def least_utterances(inner_folds: int, test_share: float) -> int:
    """Of each class, in a random split: one for each inner fold, besides the test part."""
    return math.ceil(inner_folds / (1 - test_share))


def too_few(units: Sequence[str], labels: Sequence[bool], least: int) -> str | None:
    """Why some part of a split would lack a class, if it would."""
    for label, kind in ((True, "prominent"), (False, "non-prominent")):
        count = len({unit for unit, its in zip(units, labels, strict=True) if its == label})
        if count < least:
            found = f"they are in {count} utterances, and {least} are needed"
            return f"has too few {kind} words: {found}"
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
    """(words,): `TEST` where the mask `test` says so, and else an inner fold."""
    train, split = ~test, np.full(len(test), TEST, np.int8)
    unseen = not set(speakers[train]) & set(speakers[test])
    inner = inner_units(units[train].tolist(), speakers[train].tolist(), unseen, folds)
    split[train] = deal_folds(inner, labels[train].tolist(), folds, seed)
    return split
