"""The states that all streams score: one for silence, and a left-to-right chain for each word."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from avf.frames import Frames
from avf.rates import FRAME_RATE, STRIDE

SILENCE = ""
STATE_RATE = FRAME_RATE // STRIDE
MOST_WORDS = 500


@dataclass
class Reference:
    """What was said in an utterance."""

    words: list[str]
    times: list[tuple[float, float]] | None  # of each word, in seconds, if they are known


@dataclass
class Topology:
    words: list[str]  # `SILENCE` comes first
    counts: np.ndarray  # (words,) of states
    stay: np.ndarray  # (states,): the chance to stay for another frame

    @cached_property
    def _chains(self) -> dict[str, np.ndarray]:
        chains = Frames(np.arange(len(self.stay)), self.counts).split()
        return dict(zip(self.words, chains, strict=True))

    def states_of(self, word: str) -> np.ndarray:
        return self._chains[word]

    def of_words(self, words: Iterable[str]) -> tuple["Topology", np.ndarray]:
        """That of silence and these words alone, and its states' numbers in this one."""
        kept = [SILENCE, *sorted(set(words))]
        states = Frames.of([self.states_of(word) for word in kept])
        return Topology(kept, states.lengths, self.stay[states.data]), states.data
