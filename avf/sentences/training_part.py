"""The utterances that a fold's streams learn from, and those among them that are held out."""

from dataclasses import dataclass

import numpy as np

from avf.frames import Frames
from avf.rates import STRIDE
from avf.sentences.alignment import Alignment
from avf.sentences.utterances import Utterances


def without(indices: np.ndarray, held: np.ndarray) -> np.ndarray:
    """All but those at the positions `held`, or all if none would be left."""
    return np.delete(indices, held) if len(held) < len(indices) else indices


@dataclass
class TrainingPart:
    utterances: Utterances  # clean
    alignment: Alignment
    held: np.ndarray  # the indices of those that the inner streams go without

    @property
    def rest(self) -> np.ndarray:
        return without(np.arange(len(self.utterances.lengths)), self.held)

    def fine_states(self) -> Frames:
        """Every 10 ms."""
        return self.alignment.states.repeated(STRIDE, self.utterances.lengths)
