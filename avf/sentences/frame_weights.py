"""Stream weights that follow each stream's reliability from frame to frame.

Scores are (frames, states) for each stream. They can be large, so they are taken in blocks.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from avf.frames import Frames
from avf.recognition.reliability import ReliabilityFusion, fit_fusion, signs_of_reliability

REACHES = (4, 60)  # frames on either side over which the signs are averaged
FIT_CELLS = 1_500_000  # frames × states to learn from
BLOCK = 1000  # frames
Scores = Sequence[np.ndarray] | np.ndarray


def _blocks(scores: Scores) -> Iterator[tuple[slice, np.ndarray]]:
    for start in range(0, len(scores[0]), BLOCK):
        rows = slice(start, start + BLOCK)
        yield rows, np.array([stream[rows] for stream in scores])


def frame_signs(scores: Scores, lengths: np.ndarray) -> np.ndarray:
    """(frames, signs), for utterances with these `lengths`.

    Besides each stream's own signs, there is what the streams lose by having to agree.
    """
    parts = []
    for _, block in _blocks(scores):
        discord = block.max(axis=2).sum(axis=0) - block.sum(axis=0).max(axis=1)
        parts.append(np.column_stack([signs_of_reliability(block), np.log1p(discord)]))
    signs = Frames(np.vstack(parts), lengths)
    return np.hstack([signs.smoothed(reach).data for reach in REACHES])


def weight_in_place(fusion: ReliabilityFusion, scores: Scores, signs: np.ndarray) -> np.ndarray:
    """(frames, states). They take the place of the first stream's."""
    for rows, block in _blocks(scores):
        scores[0][rows] = fusion(block, signs[rows])
    return scores[0]


def rows_to_learn_from(states: np.ndarray, state_count: int) -> np.ndarray:
    """A sample of the frames in which every state counts alike, as it does in the scores."""
    shares = np.cumsum(1 / np.bincount(states)[states])
    count = min(max(FIT_CELLS // state_count, 2000), len(states))
    return np.searchsorted(shares, np.linspace(0, shares[-1], count, endpoint=False))


def _signs(scores: np.ndarray) -> np.ndarray:
    return frame_signs(scores, np.array([scores.shape[1]]))


class FrameWeights:
    """An entry in the table of fusions. Its items are frames, in the order of time."""

    def fit(self, scores: np.ndarray, labels: np.ndarray) -> None:
        rows, names = rows_to_learn_from(labels, scores.shape[2]), [""] * len(scores)
        self._fusion = fit_fusion(names, scores[:, rows], labels[rows], _signs(scores)[rows])

    def decision_function(self, scores: np.ndarray) -> np.ndarray:
        """Overwrites the `scores`: every fusion gets a copy."""
        return weight_in_place(self._fusion, scores, _signs(scores))
