"""One method's `Hypotheses` for one fold, in every condition.

The scores of all frames and states would fill a disk, so they are made here and not kept.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.sources import Source
from avf.frames import Frames
from avf.fusion import Fuser
from avf.parts import Fusion
from avf.sentences.alignment import Alignment
from avf.sentences.balancing import choose_balance
from avf.sentences.decoder import Decoder
from avf.sentences.steps.records import (
    Hypotheses,
    Sentences,
    by_condition,
    read_utterances,
    word_graphs,
)
from avf.sentences.streams import TrainedStream
from avf.sentences.topology import STATE_RATE

LONGEST_TURN = 60 * STATE_RATE


def _fused_in_place(fuser: Fuser, scores: list[Frames], ids: Iterator[str]) -> Frames:
    """Overwrites the first stream's. A fusion gets an utterance at a time, or a part of one."""
    for *streams, name in zip(*(stream.split() for stream in scores), ids, strict=False):
        turns = -(-len(streams[0]) // LONGEST_TURN)
        for parts in zip(*(np.array_split(each, turns) for each in streams), strict=True):
            parts[0][:] = fuser(np.array(parts), [name] * len(parts[0])).scores
    return scores[0]


def run(
    output: Path,
    *,
    tokens: Path,
    alignment: Path,
    models: list[Path],
    frames: list[Path],
    tuning_frames: list[Path],
    sources: list[str],
    fusion: Fusion,
    grammar: Source | None,
    fold: str,
    inner_folds: int,
    seed: int,
) -> None:
    """`models` are by stream. Both lists of frames are by source, and then by condition."""
    table, aligned = archive.load(tokens, Sentences), archive.load(alignment, Alignment)
    streams, fuser = [archive.load(path, TrainedStream) for path in models], Fuser(fusion, {})
    train, test = table.training(fold), table.testing(fold)
    held = table.held_out(fold, inner_folds, seed)
    graph, inner_graph = word_graphs(table, grammar, train, held)

    tuning = []
    for paths in dict.fromkeys(by_condition(tuning_frames, sources)):
        utterances = read_utterances(paths, sources, train[held])
        tuning.append([stream.held_out_scores(utterances) for stream in streams])
    if fusion.learns:
        scores = np.hstack([[stream.data for stream in condition] for condition in tuning])
        fuser.fit(scores, np.tile(aligned.states.select(held).data, len(tuning)))
    fused = [
        _fused_in_place(fuser, condition, iter(table.items.id[train[held]])) for condition in tuning
    ]
    balance = choose_balance(inner_graph, aligned.topology, fused, table.words(train[held]))
    decode = Decoder(graph, aligned.topology, balance)

    @cache  # the picture is the same in every noise
    def texts(paths: tuple[Path, ...]) -> list[str]:
        ids, found = iter(table.items.id[test]), []
        for batch in read_utterances(paths, sources, test).batches() if len(test) else ():
            found += decode(
                _fused_in_place(fuser, [each.stream.score(batch) for each in streams], ids)
            )
        return [" ".join(hypothesis.words) for hypothesis in found]

    archive.save(output, Hypotheses(list(map(texts, by_condition(frames, sources)))))
