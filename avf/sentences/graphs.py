"""What may be said, as a graph whose paths are sentences."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

NO_WORD = ""
START, END = 0, 1  # nodes


class Arc(NamedTuple):
    source: int
    target: int
    word: str  # or `NO_WORD`
    log_chance: float = 0.0


@dataclass
class WordGraph:
    """A sentence is the words along any path from `START` to `END`."""

    arcs: list[Arc]

    @property
    def words(self) -> list[str]:
        return sorted({arc.word for arc in self.arcs} - {NO_WORD})

    @cached_property
    def _targets(self) -> dict[tuple[int, str], list[int]]:
        targets = defaultdict(list)
        for arc in self.arcs:
            targets[arc.source, arc.word].append(arc.target)
        return targets

    def _after(self, nodes: Iterable[int], word: str) -> set[int]:
        return {target for node in nodes for target in self._targets.get((node, word), ())}

    def _with_reachable(self, nodes: set[int]) -> set[int]:
        while more := self._after(nodes, NO_WORD) - nodes:
            nodes = nodes | more
        return nodes

    def departure(self, sentence: Sequence[str]) -> int | None:
        """The index of the first word that cannot follow, or the length if more has to follow.

        None for a sentence of the graph.
        """
        nodes = self._with_reachable({START})
        for index, word in enumerate(sentence):
            if not (nodes := self._with_reachable(self._after(nodes, word))):
                return index
        return None if END in nodes else len(sentence)


def one_sentence(words: Sequence[str]) -> WordGraph:
    nodes = [START, *range(2, len(words) + 1), END]
    return WordGraph([Arc(*pair, word) for pair, word in zip(pairwise(nodes), words, strict=True)])


def bigram_model(sentences: Iterable[Sequence[str]]) -> WordGraph:
    """With Witten-Bell interpolation, so that any word may follow any other.

    Each word leads to a node of its own. Pairs that never occur pass through one shared node,
    which keeps the arcs few. That detour is never likelier than a pair's own arc.
    """
    followers: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for before, word in pairwise([NO_WORD, *sentence, NO_WORD]):
            followers[before][word] += 1
    counts: Counter[str] = Counter()
    for following in followers.values():
        counts.update(following)
    alone = {word: counts[word] / counts.total() for word in sorted(counts)}
    shared = 2
    node = {word: shared + number for number, word in enumerate(alone)} | {NO_WORD: END}
    arcs = [Arc(shared, node[word], word, math.log(chance)) for word, chance in alone.items()]
    for before, following in sorted(followers.items()):
        source, kinds = node[before] if before else START, len(following)
        total = following.total() + kinds
        arcs.append(Arc(source, shared, NO_WORD, math.log(kinds / total)))
        for word, count in sorted(following.items()):
            chance = (count + kinds * alone[word]) / total
            arcs.append(Arc(source, node[word], word, math.log(chance)))
    return WordGraph(arcs)
