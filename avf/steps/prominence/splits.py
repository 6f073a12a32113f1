"""The splits of one pool: a speaker alone, or everyone under `split: speakers` or `manifest`."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.evaluation.splits import hold_out
from avf.prominence.splits import with_inner_folds
from avf.seeds import draw
from avf.steps.prominence.material import Words


def run(
    output: Path,
    words: list[str],
    folds: list[str] | None,
    random: dict[str, float] | None,
    inner_folds: int,
    published: bool,
    seed: int,
) -> None:
    table = Words(words)
    units = table.unit
    if published:  # an utterance's words fall on both sides, unless it belongs to a group
        grouped = set(units[units != table.id])
        each = zip(units, table.index, strict=True)
        units = np.array([u if u in grouped else f"{u} {index}" for u, index in each], object)
    if random:
        strata, repeats = table.label.tolist(), range(int(random["repeats"]))
        tests = [hold_out(list(units), strata, random["share"], seed, r) for r in repeats]
    else:
        tests = [table.fold == fold for fold in folds or []]

    def split(test: np.ndarray, name: object) -> np.ndarray:
        own = draw(seed, "inner", name)
        return with_inner_folds(
            test, units, table.speaker, table.label, folds=inner_folds, seed=own
        )

    splits = np.array([split(test, number) for number, test in enumerate(tests)])
    whole = split(np.zeros(len(table), bool), "search") if published else None
    archive.save(output, {"splits": splits, "search_split": whole})
