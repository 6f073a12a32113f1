"""Choosing the language weight and the insertion penalty on held-out speech."""

from collections.abc import Sequence

import numpy as np

from avf.frames import Frames
from avf.sentences.decoder import Balance, Decoder
from avf.sentences.graphs import WordGraph
from avf.sentences.topology import Topology
from avf.sentences.word_errors import word_errors

PENALTIES = (-8, -3, 0, 3, 6, 12, 24, 48, 96, 192)
LANGUAGE_WEIGHTS = (1, 2, 4, 8, 16, 32)
FEW_ERRORS = 5  # a condition's errors count by their logarithm, but not so few as these


def _best(values: Sequence[float], costs: list[float]) -> float:
    """Its neighbours count too, as few errors make a ragged curve. Of equals, the middle one."""
    smooth = np.convolve(np.pad(costs, 1, "edge"), [1, 3, 1], "valid")
    best = np.flatnonzero(smooth <= smooth.min() + 1e-9)
    return values[best[(len(best) - 1) // 2]]


def choose_balance(
    graph: WordGraph, topology: Topology, scores: Sequence[Frames], sentences: Sequence[list[str]]
) -> Balance:
    """`scores` are those of the `sentences`, in each of some conditions."""

    def cost(language_weight: float, penalty: float) -> float:
        decode, total = Decoder(graph, topology, Balance(language_weight, penalty)), 0.0
        for frames in scores:
            pairs = zip(sentences, decode(frames), strict=True)
            errors = sum(word_errors(said, found.words).total for said, found in pairs)
            total += np.log(errors + FEW_ERRORS)
        return total

    penalty = _best(PENALTIES, [cost(2, each) for each in PENALTIES])
    weight = _best(LANGUAGE_WEIGHTS, [cost(each, penalty) for each in LANGUAGE_WEIGHTS])
    if weight != 2:
        penalty = _best(PENALTIES, [cost(weight, each) for each in PENALTIES])
    return Balance(weight, penalty)
