"""One family of SVMs on one pool: each feature set's log odds, (splits, words)."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from avf import archive
from avf.prominence.functionals import scale_to_range, with_context
from avf.prominence.svm import classify, squared_distances
from avf.steps.prominence.material import Words

SHARE_UP_TO = 6000  # words; beyond that, keeping every cue's distances takes too much memory


def scaled_cues(
    table: Words, features: list[str], sets: dict[str, list[str]]
) -> dict[str, np.ndarray]:
    """The cues that the sets use, with context, each speaker's scaled to their own range."""
    stored, wanted = table.cues(features), {cue for own in sets.values() for cue in own}
    cues = {cue: with_context(stored[cue], table.index) for cue in wanted}
    for speaker in set(table.speaker):
        own = table.speaker == speaker
        for values in cues.values():
            values[own] = scale_to_range(values[own])
    return cues


def classify_sets(
    cues: dict[str, np.ndarray],
    sets: dict[str, list[str]],
    labels: np.ndarray,
    splits: np.ndarray,
    **search: np.ndarray | list[float] | None,
) -> Iterator[tuple[str, np.ndarray]]:
    @cache
    def shared(cue: str) -> np.ndarray:
        return squared_distances(cues[cue])

    for name, members in sets.items():
        if len(sets) > 1 and len(labels) <= SHARE_UP_TO:
            distances = sum(map(shared, members[1:]), shared(members[0]))
        else:
            distances = squared_distances(np.hstack([cues[cue] for cue in members]))
        yield name, classify(distances, labels, splits, **search)  # type: ignore[arg-type]
        del distances


def run(
    output: Path,
    words: list[str],
    features: list[str],
    splits: str,
    sets: dict[str, list[str]],
    costs: list[float],
    gammas: list[float],
) -> None:
    table = Words(words)
    if not len(table):
        return archive.save(output, {})
    cues = scaled_cues(table, features, sets)
    stored = archive.Archive(splits)
    archive.save(
        output, classify_sets(cues, sets, table.label, **stored, costs=costs, gammas=gammas)
    )
