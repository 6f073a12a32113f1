"""Cutting long speech at its pauses. `spans` is (words, 2), and all times are seconds."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from avf.corpus.words import Word

MARGIN = 0.5  # of a pause, kept before and after a stretch


class Stretch(NamedTuple):
    words: slice
    start: float
    end: float


def spans_of(words: Sequence[Word]) -> np.ndarray:
    return np.array([(word.start, word.end) for word in words])


def _cuts(spans: np.ndarray, longest: float) -> list[int]:
    """The indices of the words that begin a stretch, besides the first."""
    if len(spans) < 2 or spans[-1, 1] - spans[0, 0] <= longest:
        return []
    pauses = (spans[1:, 0] - spans[:-1, 1]).clip(0, 2) + 0.01
    along = np.arange(1, len(spans)) / len(spans)
    cut = 1 + int((pauses * (along * (1 - along)) ** 0.25).argmax())  # rather not near an end
    later = _cuts(spans[cut:], longest)
    return [*_cuts(spans[:cut], longest), cut, *(cut + each for each in later)]


def stretches(
    spans: np.ndarray, duration: float, longest: float, longest_pause: float = np.inf
) -> list[Stretch]:
    """In each, the words take at most the `longest` time, with no pause over the `longest_pause`.

    A short recording without such a pause stays whole.
    """
    after_pauses = (1 + np.flatnonzero(spans[1:, 0] - spans[:-1, 1] > longest_pause)).tolist()
    if duration <= longest and not after_pauses:
        return [Stretch(slice(0, len(spans)), 0, duration)]
    edges, found = [0], []
    for first, stop in pairwise([0, *after_pauses, len(spans)]):
        edges += [*(first + cut for cut in _cuts(spans[first:stop], longest)), stop]
    between = np.concatenate([[0], (spans[:-1, 1] + spans[1:, 0]) / 2, [duration]])
    for first, stop in pairwise(edges):
        start = max(spans[first, 0] - MARGIN, between[first])
        end = min(spans[stop - 1, 1] + MARGIN, between[stop])
        found.append(Stretch(slice(first, stop), round(float(start), 2), float(end)))
    return found
