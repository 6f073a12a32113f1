"""Stream weights that follow each stream's reliability from frame to frame."""

import numpy as np

from avf.frames import Frames
from avf.recognition.reliability import ReliabilityFusion, fit_fusion, signs_of_reliability

REACHES = (4, 60)  # frames on either side over which the signs are averaged
FIT_CELLS = 1_500_000  # frames × states to learn from


def frame_signs(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(frames, signs), from the (streams, frames, states) scores of utterances with `lengths`.

    Besides each stream's own signs, there is what the streams lose by having to agree.
    """
    discord = scores.max(axis=2).sum(axis=0) - scores.sum(axis=0).max(axis=1)
    signs = Frames(np.column_stack([signs_of_reliability(scores), np.log1p(discord)]), lengths)
    return np.hstack([signs.smoothed(reach).data for reach in REACHES])


def fit_frame_weights(
    scores: np.ndarray, signs: np.ndarray, states: np.ndarray
) -> ReliabilityFusion:
    """On a sample of the frames in which every state counts alike, as it does in the scores."""
    shares = np.cumsum(1 / np.bincount(states)[states])
    count = min(max(FIT_CELLS // scores.shape[2], 2000), len(states))
    rows = np.searchsorted(shares, np.linspace(0, shares[-1], count, endpoint=False))
    return fit_fusion([""] * len(scores), scores[:, rows], states[rows], signs[rows])


def _signs(scores: np.ndarray) -> np.ndarray:
    return frame_signs(scores, np.array([scores.shape[1]]))


class FrameWeights:
    """An entry in the table of fusions. Its items are frames, in the order of time."""

    def fit(self, scores: np.ndarray, labels: np.ndarray) -> None:
        self._fusion = fit_frame_weights(scores, _signs(scores), labels)

    def decision_function(self, scores: np.ndarray) -> np.ndarray:
        return self._fusion(scores, _signs(scores))
