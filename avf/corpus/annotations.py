"""From several annotators' four-level marks to one binary label per word."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from avf.corpus.words import Word

SINGLE_TIER = "prominence"


@dataclass
class Agreement:
    """Levels from `threshold` up are prominent. κ is NaN where it is undefined."""

    threshold: int
    kappa: dict[str, float]


def fleiss_kappa(votes: Sequence[Sequence[bool]]) -> float:
    """Fleiss' κ for two classes. Items with a single vote say nothing about agreement."""
    counts = [(sum(item), len(item)) for item in votes if len(item) > 1]
    share = sum(yes for yes, _ in counts) / max(sum(n for _, n in counts), 1)
    if share in (0, 1):
        return math.nan
    disagreement = sum(2 * yes * (n - yes) / (n * (n - 1)) for yes, n in counts) / len(counts)
    return 1 - disagreement / (2 * share * (1 - share))


def _votes(word: Word, threshold: int) -> list[bool]:
    if SINGLE_TIER in word.levels:
        return [word.levels[SINGLE_TIER] == 1]
    return [level >= threshold for level in word.levels.values()]


def agreement(words_by_speaker: Mapping[str, Sequence[Word]]) -> Agreement:
    """The binarisation with the best κ over all speakers, and each speaker's κ under it."""

    def kappa(words: Sequence[Word], threshold: int) -> float:
        return fleiss_kappa([_votes(word, threshold) for word in words])

    everything = [word for words in words_by_speaker.values() for word in words]
    # The middle of the scale comes first, so it wins ties and stands when κ is undefined.
    pooled = {threshold: kappa(everything, threshold) for threshold in (2, 1, 3)}
    best = max(pooled, key=lambda t: -math.inf if math.isnan(pooled[t]) else pooled[t])
    return Agreement(best, {name: kappa(words, best) for name, words in words_by_speaker.items()})


def is_prominent(word: Word, threshold: int) -> bool:
    """A strict majority of those who marked the word: a tie is not prominent."""
    votes = _votes(word, threshold)
    return 2 * sum(votes) > len(votes)
