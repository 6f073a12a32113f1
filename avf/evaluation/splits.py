"""Folds and random splits that keep units (speakers, utterances, groups) whole.

The order comes from the seed and each unit's name, so the manifest's row order plays no part.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from avf.seeds import draw


def linked_units(names: Sequence[str], groups: Sequence[str | None]) -> list[str]:
    """Each row's unit: rows that share a name or a group, at any remove, are one.

    A unit is called by the first of its names.
    """
    members = Counter(group for group, _ in set(zip(groups, names, strict=True)) if group)
    if max(members.values(), default=0) < 2:
        return list(names)
    from scipy.sparse import coo_array, csgraph  # slow to import, and most corpora have no groups

    distinct, node = np.unique(names, return_inverse=True)
    first_of_group: dict[str, int] = {}
    linked_to = [
        first_of_group.setdefault(group, index) if group else index
        for index, group in zip(node, groups, strict=True)
    ]
    links = coo_array((np.ones(len(node)), (node, linked_to)), shape=(len(distinct),) * 2)
    _, component = csgraph.connected_components(links, directed=False)
    _, first_node = np.unique(component, return_index=True)
    return distinct[first_node[component[node]]].tolist()


def _places(units: Sequence[str], strata: Sequence[Any], seed: int) -> np.ndarray:
    """Each row's unit's place in a shuffle that keeps strata together."""
    stratum: dict[str, Any] = {}
    for unit, value in zip(units, strata, strict=True):
        stratum[unit] = max(stratum.get(unit, value), value)
    order = sorted(stratum, key=lambda unit: (stratum[unit], draw(seed, unit)))
    place = {unit: index for index, unit in enumerate(order)}
    return np.array([place[unit] for unit in units], int)


def deal_folds(units: Sequence[str], strata: Sequence[Any], folds: int, seed: int) -> np.ndarray:
    """Each row's fold. A unit's stratum is the greatest of its rows'."""
    return _places(units, strata, seed) % folds


def hold_out(
    units: Sequence[str], strata: Sequence[Any], share: float, seed: int, repeat: int = 0
) -> np.ndarray:
    """A mask of test rows that holds `share` of each stratum's units, to within one.

    Repeats take turns on one shuffle until every unit has been tested, then shuffle anew.
    """
    shuffle, turn = divmod(repeat, math.ceil(1 / share))
    shuffle_seed = draw(seed, "shuffle", shuffle)
    phase = shuffle_seed % 1000 / 1000
    position = (_places(units, strata, shuffle_seed) + turn) * share + phase + 1e-6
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
    for name, its_folds in zip(classes, found, strict=True):
        if not its_folds:
            problems.append(f"'{name}' never occurs in the corpus")
        elif len(its_folds) == 1 and its_folds <= set(folds):
            problems.append(
                f"'{name}' occurs only in fold {min(its_folds)}, whose training part lacks it"
            )
    return problems
