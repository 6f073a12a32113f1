"""One method's `Detection` in each condition, from its streams' stored scores."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avf import archive
from avf.evaluation import metrics
from avf.evaluation.sample import Outcome
from avf.fusion import Fused, Fuser
from avf.logistic import log_odds
from avf.parts import Fusion
from avf.prominence import TEST
from avf.prominence.fusion import evidence_and_prior, two_classes
from avf.prominence.learned import stack_inputs
from avf.prominence.scorers import out_of_sample_history, word_keys
from avf.prominence.steps.tested import Detection, TestedWords


class SplitScores(NamedTuple):
    """What a fusion gets in one split of one pool: (streams, words, 2) scores."""

    training: np.ndarray
    labels: np.ndarray
    test: np.ndarray
    test_ids: np.ndarray
    prior: float  # the log odds that are still to be added to the fused scores


def _each_split(
    files: np.ndarray, tested: TestedWords, streams: list[str], fusion: Fusion
) -> Iterator[SplitScores]:
    """`files` is (families, pools)."""
    for paths, members, splits in zip(files.T, tested.pools, tested.splits, strict=True):
        if not len(members):
            continue
        words = tested.words.select(members)
        keys = word_keys(words.word.tolist() if fusion.sees_utterance else [])  # they take a while
        stored: Mapping[str, np.ndarray] = archive.Archives(paths, np.ndarray)
        by_split = np.stack([stored[stream] for stream in streams], axis=1)
        for split, scores in zip(splits, by_split, strict=True):
            test = split == TEST
            prior = log_odds(words.label[~test])
            if fusion.sees_utterance:
                history = out_of_sample_history(keys, words.label, split)
                inputs, prior = stack_inputs(scores, history, words.index), 0
            elif fusion.sees_prior:
                inputs, prior = evidence_and_prior(scores, prior), 0
            else:
                inputs = evidence_and_prior(scores, prior)[:-1]
            trained = ~test & fusion.learns  # a fixed rule needs none
            training, testing = (two_classes(inputs.compress(at, axis=1)) for at in (trained, test))
            yield SplitScores(training, words.label[trained], testing, words.id[test], prior)


def _fused(splits: Iterator[SplitScores], fuser: Fuser) -> Fused:
    parts = []
    for split in splits:
        if len(split.test_ids):
            fuser.fit(split.training, split.labels)
            scores, weights = fuser(split.test, split.test_ids)
            parts.append((scores + two_classes(np.array(split.prior)), weights))
    return Fused(*map(np.concatenate, zip(*parts, strict=True)))


def _detection(fused: Fused, tested: TestedWords) -> Detection:
    scores = (fused.scores[:, 1] - fused.scores[:, 0]).astype(np.float32)
    labels, resampling = tested.label, tested.sample.resampling
    curve = metrics.roc(scores, labels)
    replicates = resampling.replicates(partial(metrics.weighted_eers_and_areas, scores, labels))
    exact = metrics.equal_error_rate(*curve), metrics.area_under(*curve)
    eers, areas = (replicates - replicates[0] + exact).clip(0, 1).T  # less the grid's small error
    speakers = (resampling.speaker == number for number in range(len(tested.sample.speakers)))
    curves = [metrics.roc(scores[rows], labels[rows]) for rows in speakers]
    by_speaker = {
        "auc": np.array([metrics.area_under(*each) for each in curves]),
        "eer": 100 * np.array([metrics.equal_error_rate(*each) for each in curves]),
    }
    outcome = Outcome(eers, {"auc": exact[1]}, by_speaker)
    return Detection(scores, float(fused.weights.mean()), metrics.thinned(*curve), outcome, areas)


def run(
    output: Path,
    *,
    words: list[Path],
    splits: list[Path],
    scores: list[Path],
    conditions: int,
    streams: list[str],
    fusion: Fusion,
    options: dict[str, object],
    protocol: str,
    seed: int,
) -> None:
    """`scores` are by condition, family and pool."""
    tested = TestedWords(words, splits, seed)

    @lru_cache(maxsize=1)  # a method that a condition does not affect has the same files again
    def detect(files: tuple[Path, ...]) -> Detection:
        by_family = np.array(files, object).reshape(-1, len(splits))
        each_split = _each_split(by_family, tested, streams, fusion)
        if protocol == "published" and fusion.published_on_test:
            pooled = np.concatenate([split.test for split in each_split], axis=1)
            ids = tested.words.id[tested.word]
            each_split = iter([SplitScores(pooled, tested.label, pooled, ids, 0)])
        return _detection(_fused(each_split, Fuser(fusion, options)), tested)

    by_condition = map(tuple, np.array(scores, object).reshape(conditions, -1))
    numbered = sorted(enumerate(by_condition), key=lambda pair: pair[1])
    archive.save_each(output, ((str(number), detect(files)) for number, files in numbered))
