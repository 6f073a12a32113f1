"""One family of SVMs on one pool: each stream's log odds."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.items import Items
from avf.prominence.functionals import scale_to_range, with_context
from avf.prominence.steps.records import Cues, Splits, read_cues, read_words
from avf.prominence.svm import classify, squared_distances

SHARE_UP_TO = 6000  # words; beyond that, keeping every cue's distances takes too much memory


def scaled_cues(words: Items, cues: Cues, streams: Mapping[str, list[str]]) -> Cues:
    """The cues that the streams use, with context, each speaker's scaled to their own range."""
    wanted = {cue for members in streams.values() for cue in members}
    scaled = {cue: with_context(cues[cue], words.index) for cue in wanted}
    for speaker in set(words.speaker):
        rows = words.speaker == speaker
        for values in scaled.values():
            values[rows] = scale_to_range(values[rows])
    return scaled


def run(
    output: Path,
    *,
    words: list[Path],
    cues: list[Path],
    splits: Path,
    streams: dict[str, list[str]],
    c: list[float],
    gamma: list[float],
) -> None:
    items, drawn = read_words(words), archive.load(splits, Splits)
    if not len(items):
        return archive.save_each(output, [])
    features = scaled_cues(items, read_cues(items, cues), streams)

    @cache
    def of_cue(cue: str) -> np.ndarray:
        return squared_distances(features[cue])

    def log_odds(members: list[str]) -> np.ndarray:
        if len(streams) > 1 and len(items) <= SHARE_UP_TO:
            distances = sum(map(of_cue, members[1:]), of_cue(members[0]))
        else:
            distances = squared_distances(np.hstack([features[cue] for cue in members]))
        labels = items.label.astype(bool)
        return classify(
            distances, labels, drawn.splits, costs=c, gammas=gamma, search_split=drawn.search_split
        )

    archive.save_each(output, ((name, log_odds(members)) for name, members in streams.items()))
