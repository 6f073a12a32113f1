"""One family of the learned methods' scorers on one pool. Every score is out of sample."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.prominence.scorers import cue_table, out_of_sample_scores, word_keys
from avf.prominence.steps.records import Splits, read_cues, read_words


def run(
    output: Path,
    *,
    words: list[Path],
    cues: list[Path],
    splits: Path,
    streams: dict[str, list[str]],
    knows_words: bool,
) -> None:
    """Unless it `knows_words`, it takes a user's feature's means, and all words alike."""
    items, drawn = read_words(words), archive.load(splits, Splits).splits
    if not len(items):
        return archive.save_each(output, [])
    values = read_cues(items, cues)
    labels, keys = items.label.astype(bool), word_keys(items.word.tolist())
    scores = {}
    if not knows_words:
        keys = np.full(len(keys), "")
    for name, (cue,) in streams.items():
        table = cue_table(cue, values[cue if knows_words else f"{cue}.means"])
        scores[name] = np.array(
            [out_of_sample_scores(table, keys, labels, split) for split in drawn]
        )
    archive.save_each(output, scores.items())
