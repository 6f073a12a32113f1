"""The compiled core of the decoder: exact Viterbi search, with no pruning.

A chain is the states of one word, or of silence, that lead to one node of the graph.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from avf.sentences.graphs import END, START


class Links(NamedTuple):
    sources: np.ndarray  # nodes
    targets: np.ndarray
    scores: np.ndarray


class SearchSpace(NamedTuple):
    nodes: int
    entries: Links  # into chains
    shortcuts: Links  # to nodes; they take no time, and no score is above 0
    exits: np.ndarray  # (chains,): the node that each leads to
    edges: np.ndarray  # (chains + 1,): where each one's cells begin
    states: np.ndarray  # (cells,): the column of the scores
    log_stay: np.ndarray  # (cells,)
    log_leave: np.ndarray


@njit(cache=True)
def _take_shortcuts(shortcuts: Links, at_node: np.ndarray, ended: np.ndarray) -> None:
    has_changed = True
    while has_changed:
        has_changed = False
        for link in range(len(shortcuts.scores)):
            source, target = shortcuts.sources[link], shortcuts.targets[link]
            if at_node[source] + shortcuts.scores[link] > at_node[target]:
                at_node[target] = at_node[source] + shortcuts.scores[link]
                ended[target], has_changed = ended[source], True


@njit(cache=True)
def _best_path(space: SearchSpace, scores: np.ndarray, path: np.ndarray) -> float:
    frames, chains, entries = len(scores), len(space.exits), space.entries
    moved = np.empty((frames, len(space.states)), np.bool_)
    entered_from = np.empty((frames, chains), np.int32)
    ended = np.empty((frames, space.nodes), np.int32)  # the best chain into each node
    in_cell, at_entry = np.full(len(space.states), -np.inf), np.empty(chains)
    at_node = np.full(space.nodes, -np.inf)
    at_node[START] = 0
    _take_shortcuts(space.shortcuts, at_node, ended[0])
    for frame in range(frames):
        at_entry[:] = -np.inf
        for link in range(len(entries.scores)):
            source, chain = entries.sources[link], entries.targets[link]
            if at_node[source] + entries.scores[link] > at_entry[chain]:
                at_entry[chain] = at_node[source] + entries.scores[link]
                entered_from[frame, chain] = source
        at_node[:] = -np.inf
        for chain in range(chains):
            arriving = at_entry[chain]
            for cell in range(space.edges[chain], space.edges[chain + 1]):
                before = in_cell[cell]
                staying = before + space.log_stay[cell]
                moved[frame, cell] = arriving > staying
                in_cell[cell] = max(arriving, staying) + scores[frame, space.states[cell]]
                arriving = before + space.log_leave[cell]
            last, node = space.edges[chain + 1] - 1, space.exits[chain]
            if in_cell[last] + space.log_leave[last] > at_node[node]:
                at_node[node], ended[frame, node] = in_cell[last] + space.log_leave[last], chain
        _take_shortcuts(space.shortcuts, at_node, ended[frame])
    if not at_node[END] > -np.inf:
        return -np.inf

    frame, node = frames - 1, END
    while frame >= 0:
        chain = ended[frame, node]
        cell = space.edges[chain + 1] - 1
        while cell >= space.edges[chain]:
            path[frame] = cell
            cell -= moved[frame, cell]
            frame -= 1
        node = entered_from[frame + 1, chain]
    return at_node[END]


@njit(cache=True)
def best_paths(
    space: SearchSpace, scores: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's cell and each sequence's score, from the sequences' (frames, states) scores.

    Where no path fits, they are −1 and −∞.
    """
    cells, totals, start = np.full(len(scores), -1), np.empty(len(lengths)), 0
    for sequence in range(len(lengths)):
        end = start + lengths[sequence]
        totals[sequence] = _best_path(space, scores[start:end], cells[start:end])
        start = end
    return cells, totals
