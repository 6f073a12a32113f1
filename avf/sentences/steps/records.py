"""What passes between the steps of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.sources import Source
from avf.errors import AvfError
from avf.recognition.steps.records import SourceFrames
from avf.recognition.tokens import Tokens
from avf.sentences.alignment import Alignment
from avf.sentences.graphs import WordGraph, bigram_model
from avf.sentences.jsgf import read_grammar
from avf.sentences.topology import Reference
from avf.sentences.training_part import TrainingPart, without
from avf.sentences.utterances import Utterances

MOST_HELD_FRAMES = 30_000  # of 10 ms: enough to tune on


@dataclass
class Sentences(Tokens):
    """Each token is a whole utterance."""

    references: list[Reference]

    def words(self, which: np.ndarray) -> list[list[str]]:
        return [self.references[number].words for number in which]

    def held_out(self, fold: str | None, inner_folds: int, seed: int) -> np.ndarray:
        """Indices into the training part: of one inner fold, or of an even sample of that."""
        train = self.training(fold)
        speakers = len(set(self.items.speaker[train]))
        if self.has_unseen_speakers(fold) and speakers > 1:
            inner_folds = min(inner_folds, speakers)
        held = np.flatnonzero(self.inner_folds(fold, inner_folds, seed) == 0)
        return held[:: self.spans(0)[train[held], 1].sum() // MOST_HELD_FRAMES + 1]


@dataclass
class Hypotheses:
    """Of one method for one fold."""

    texts: list[list[str]]  # by condition and test utterance


def by_condition(frames: list[Path], sources: list[str]) -> list[tuple[Path, ...]]:
    """From files that are listed by source, and then by condition."""
    return list(zip(*np.split(np.array(frames), len(sources)), strict=True))


def read_utterances(paths: Sequence[Path], sources: Sequence[str], which: np.ndarray) -> Utterances:
    """The chosen ones, from a file of frames for each source."""
    frames, lengths = {}, np.empty(0, int)
    for source, path in zip(sources, paths, strict=True):
        stored = archive.load(path, SourceFrames)
        frames[source], lengths = stored.extracted.split(which), stored.lengths[which]
    return Utterances(lengths, frames)


def read_training_part(
    table: Sentences,
    alignment: Path,
    frames: Sequence[Path],
    sources: Sequence[str],
    *,
    fold: str | None,
    inner_folds: int,
    seed: int,
) -> TrainingPart:
    utterances = read_utterances(frames, sources, table.training(fold))
    held = table.held_out(fold, inner_folds, seed)
    return TrainingPart(utterances, archive.load(alignment, Alignment), held)


def word_graphs(
    table: Sentences, grammar: Source | None, train: np.ndarray, held: np.ndarray
) -> tuple[WordGraph, WordGraph]:
    """For the test utterances, and for the `held` ones of the training part."""
    if not grammar:
        rest = without(train, held)
        return bigram_model(table.words(train)), bigram_model(table.words(rest))
    with grammar.unchanged() as path:
        graph = read_grammar(Path(path))
    if lacking := set(graph.words).difference(*table.words(train)):
        words = ", ".join(sorted(lacking))
        raise AvfError(f"without the rows left out, a training part lacks the grammar's {words}")
    return graph, graph
