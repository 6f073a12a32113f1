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
    # As published, the words of one utterance fall on both sides of a split.
    units = table.id + " " + table.index.astype(str).astype(object) if published else table.unit
    if random:
        seeds = [draw(seed, "repeat", repeat) for repeat in range(int(random["repeats"]))]
        tests = [hold_out(list(units), table.label.tolist(), random["share"], own) for own in seeds]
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
