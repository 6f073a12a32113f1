"""The learned methods' cue scores on one pool: (splits, words), each out of sample."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.prominence.learned import cue_table, out_of_sample, word_keys
from avf.steps.prominence.material import Words


def run(
    output: Path, words: list[str], features: list[str], splits: str, sets: dict[str, list[str]]
) -> None:
    table, scores = Words(words), {}
    if len(table):
        cues, keys = table.cues(features), word_keys(list(table.word))
        for name, (cue,) in sets.items():
            values = cue_table(cue, cues[cue])
            each = archive.Archive(splits)["splits"]
            scores[name] = np.array(
                [out_of_sample(values, keys, table.label, split) for split in each]
            )
    archive.save(output, scores)
