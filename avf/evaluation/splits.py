"""Folds and random splits that keep units (speakers, utterances, groups) whole.

The order comes from the seed and each unit's name, so the manifest's row order plays no part.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from avf.seeds import draw


def linked_units(names: Sequence[str], groups: Sequence[str | None]) -> list[str]:
    """Each row's unit: rows that share a name or a group, at any remove, are one."""
    parent = {name: name for name in names}

    def root(name: str) -> str:
        while parent[name] != name:
            parent[name] = parent[parent[name]]
            name = parent[name]
        return name

    first_of_group: dict[str, str] = {}
    for name, group in zip(names, groups, strict=True):
        if group is not None:
            low, high = sorted((root(name), root(first_of_group.setdefault(group, name))))
            parent[high] = low
    return [root(name) for name in names]


def _places(units: Sequence[str], strata: Sequence[Any], seed: int) -> np.ndarray:
    """Each row's unit's place in a shuffle that keeps strata together."""
    stratum: dict[str, Any] = {}
    for unit, value in zip(units, strata, strict=True):
        stratum[unit] = max(stratum.get(unit, value), value)
    order = sorted(stratum, key=lambda unit: (stratum[unit], draw(seed, unit)))
    place = {unit: index for index, unit in enumerate(order)}
    return np.array([place[unit] for unit in units], int)


def deal(units: Sequence[str], strata: Sequence[Any], folds: int, seed: int) -> np.ndarray:
    """Each row's fold. A unit's stratum is the greatest of its rows'."""
    return _places(units, strata, seed) % folds


def hold_out(
    units: Sequence[str], strata: Sequence[Any], share: float, seed: int, repeat: int = 0
) -> np.ndarray:
    """A mask of test rows that holds `share` of each stratum's units, to within one.

    Repeats take turns on one shuffle until every unit has been tested, then shuffle anew.
    """
    shuffle, turn = divmod(repeat, math.ceil(1 / share))
    own = draw(seed, "shuffle", shuffle)
    position = (_places(units, strata, own) + turn) * share + own % 1000 / 1000 + 1e-6
    return np.floor(position + share) > np.floor(position)


def inner_units(
    units: Sequence[str], speakers: Sequence[str], unseen: bool, folds: int
) -> Sequence[str]:
    """Inner folds imitate the outer test: whole speakers, if that has `unseen` ones."""
    by_speaker = linked_units(speakers, units)
    return by_speaker if unseen and len(set(by_speaker)) >= folds else units


def untrainable(
    classes: Sequence[str], labels: Sequence[int], fold_of: Sequence[str], folds: Sequence[str]
) -> list[str]:
    """A problem for each class that some fold's training part lacks."""
    found: list[set[str]] = [set() for _ in classes]
    for label, fold in zip(labels, fold_of, strict=True):
        found[label].add(fold)
    problems = []
    for name, own in zip(classes, found, strict=True):
        if not own:
            problems.append(f"'{name}' never occurs in the corpus")
        elif len(own) == 1 and own <= set(folds):
            problems.append(
                f"'{name}' occurs only in fold {min(own)}, whose training part lacks it"
            )
    return problems
