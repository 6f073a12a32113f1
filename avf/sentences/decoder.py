"""From the scores of states, every 20 ms, to the likeliest sentence of a word graph."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from avf.frames import Frames
from avf.sentences.graphs import NO_WORD, START, WordGraph
from avf.sentences.topology import SILENCE, Topology
from avf.sentences.viterbi import Links, SearchSpace, best_paths


@dataclass(frozen=True)
class Balance:
    """A path scores its frames, plus `language_weight` × its log chance, less `penalty` a word."""

    language_weight: float = 1.0
    penalty: float = 0.0


class Hypothesis(NamedTuple):
    """Of a clip that is too short for any sentence, it has no words and a score of −∞."""

    words: list[str]
    spans: list[tuple[int, int]]  # each word's first frame, and the one after its last
    states: np.ndarray  # (frames,)
    score: float


def _links(rows: list[tuple[int, int, float]]) -> Links:
    sources, targets, scores = np.reshape(np.array(rows, float), (-1, 3)).T
    return Links(sources.astype(int), targets.astype(int), scores.copy())


class Decoder:
    """Silence may come before, between and after the words."""

    def __init__(self, graph: WordGraph, topology: Topology, balance: Balance) -> None:
        chains: dict[tuple[str, int], int] = {}  # by word, and the node that it leads to
        entries, shortcuts = [], []
        for source, target, word, log_chance in graph.arcs:
            score = balance.language_weight * log_chance
            if word == NO_WORD:
                shortcuts.append((source, target, score))
            else:
                chain = chains.setdefault((word, target), len(chains))
                entries.append((source, chain, score - balance.penalty))
        for node in sorted({START, *(target for _, target in chains)}):
            entries.append((node, chains.setdefault((SILENCE, node), len(chains)), 0))
        self._words = [word for word, _ in chains]
        cells = Frames.of([topology.states_of(word) for word in self._words])
        self._chain_of_cell = cells.spread(np.arange(len(chains)))
        self._is_first = cells.positions() == 0
        self._space = SearchSpace(
            nodes=1 + max(max(arc.source, arc.target) for arc in graph.arcs),
            entries=_links(entries),
            shortcuts=_links(shortcuts),
            exits=np.array([node for _, node in chains]),
            edges=np.r_[cells.starts, len(cells.data)],
            states=cells.data,
            log_stay=np.log(topology.stay[cells.data]),
            log_leave=np.log1p(-topology.stay[cells.data]),
        )

    def _hypothesis(self, cells: np.ndarray, score: float) -> Hypothesis:
        """A word has two states or more, so it shows when one is said twice."""
        hypothesis = Hypothesis([], [], self._space.states[cells], score)
        if np.isfinite(score):
            starts = np.flatnonzero(self._is_first[cells] & (np.diff(cells, prepend=-1) != 0))
            for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(cells)], strict=True):
                if (word := self._words[self._chain_of_cell[cells[start]]]) != SILENCE:
                    hypothesis.words.append(word)
                    hypothesis.spans.append((start, end))
        return hypothesis

    def __call__(self, scores: Frames) -> list[Hypothesis]:
        """`scores` has (frames, states) for each utterance."""
        data = np.ascontiguousarray(scores.data, np.float32)
        cells, totals = best_paths(self._space, data, scores.lengths)
        return list(map(self._hypothesis, scores.like(cells).split(), totals.tolist()))
