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
from avf.sentences.steps.records import Hypotheses, Sentences, read_utterances, word_graphs
from avf.sentences.streams import TrainedStream


def by_condition(frames: list[Path], sources: list[str]) -> list[tuple[Path, ...]]:
    return list(zip(*np.split(np.array(frames), len(sources)), strict=True))


def _fused(fuser: Fuser, scores: list[Frames], ids: Iterator[str]) -> Frames:
    """A fusion gets one utterance at a time."""
    utterances = zip(*(stream.split() for stream in scores), ids, strict=False)
    fused = [fuser(np.array(each), [name] * len(each[0])).scores for *each, name in utterances]
    return Frames.of([each.astype(np.float32) for each in fused])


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
    fused = [_fused(fuser, condition, iter(table.items.id[train[held]])) for condition in tuning]
    balance = choose_balance(inner_graph, aligned.topology, fused, table.words(train[held]))
    decode = Decoder(graph, aligned.topology, balance)

    @cache  # the picture is the same in every noise
    def texts(paths: tuple[Path, ...]) -> list[str]:
        ids, found = iter(table.items.id[test]), []
        for batch in read_utterances(paths, sources, test).batches() if len(test) else ():
            found += decode(_fused(fuser, [each.stream.score(batch) for each in streams], ids))
        return [" ".join(hypothesis.words) for hypothesis in found]

    archive.save(output, Hypotheses(list(map(texts, by_condition(frames, sources)))))
