"""The `Splits` of one pool."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.items import Items
from avf.evaluation.splits import hold_out
from avf.prominence.splits import with_inner_folds
from avf.prominence.steps.records import Splits, read_words
from avf.seeds import draw


@dataclass
class RandomSplits:
    repeats: int
    test_share: float


def _published_units(words: Items) -> np.ndarray:
    """An utterance's words fall on both sides, unless it belongs to a group."""
    grouped = set(words.unit[words.unit != words.id])
    pairs = zip(words.unit, words.index, strict=True)
    return np.array([unit if unit in grouped else f"{unit} {index}" for unit, index in pairs], str)


def run(
    output: Path,
    *,
    words: list[Path],
    folds: list[str],
    random: RandomSplits | None,
    inner_folds: int,
    protocol: str,
    seed: int,
) -> None:
    items, published = read_words(words), protocol == "published"
    units = _published_units(items) if published else items.unit
    if random:
        tests = [
            hold_out(units.tolist(), items.label.tolist(), random.test_share, seed, repeat)
            for repeat in range(random.repeats)
        ]
    else:
        tests = [items.fold == fold for fold in folds]

    def split(test: np.ndarray, name: object) -> np.ndarray:
        inner_seed = draw(seed, "inner", name)
        return with_inner_folds(
            test, units, items.speaker, items.label, folds=inner_folds, seed=inner_seed
        )

    splits = np.array([split(test, number) for number, test in enumerate(tests)])
    search_split = split(np.zeros(len(items), bool), "search") if published else None
    archive.save(output, Splits(splits, search_split))
