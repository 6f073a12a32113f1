"""The decoder against exhaustive search, and word errors against Kaldi's alignment."""

import math
from itertools import product

import kaldialign
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avf.frames import Frames
from avf.sentences.decoder import Balance, Decoder
from avf.sentences.graphs import END, START, Arc, WordGraph, bigram_model, one_sentence
from avf.sentences.topology import Topology
from avf.sentences.word_errors import word_errors

WORDS = ["a", "b", "c"]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=9)


def topology(rng):
    return Topology(["", *WORDS], np.array([1, 2, 2, 3]), rng.uniform(0.1, 0.9, 8))


def language_score(graph, words):
    """Of the best path with these words, by relaxing every arc until nothing changes."""
    best = {(START, 0): 0.0}
    for _ in range(6 * (len(words) + 1)):
        for (node, said), arc in product(list(best), graph.arcs):
            if arc.source == node and arc.word in ("", *words[said : said + 1]):
                key = arc.target, said + bool(arc.word)
                best[key] = max(best.get(key, -math.inf), best[node, said] + arc.log_chance)
    return best.get((END, len(words)), -math.inf)


def every_path(models, frames):
    """Through whole words and silences: (state, whether it is left) by frame, and the words."""
    if not frames:
        yield [], []
    for word in models.words:
        chain = models.states_of(word)
        for stays in product(range(1, frames + 1), repeat=len(chain)):
            each = zip(chain, stays, strict=True)
            first = [(state, step == stay - 1) for state, stay in each for step in range(stay)]
            if len(first) <= frames:
                for rest, words in every_path(models, frames - len(first)):
                    yield first + rest, [word, *words]


@pytest.mark.parametrize("seed", range(25))
def test_the_decoder_finds_what_exhaustive_search_does(seed):
    rng = np.random.default_rng(seed)
    models, balance = topology(rng), Balance(rng.uniform(0, 3), rng.uniform(-3, 3))
    arcs = [
        Arc(*rng.integers(4, size=2).tolist(), str(rng.choice(["", *WORDS])), -rng.random())
        for _ in range(9)
    ]
    graph = WordGraph([*arcs, Arc(3, END, "a")])
    utterances = [3 * rng.standard_normal((frames, 8), np.float32) for frames in (6, 1, 4)]
    for scores, found in zip(
        utterances, Decoder(graph, models, balance)(Frames.of(utterances)), strict=True
    ):
        best, of_language = (-math.inf, []), {}
        for path, words in every_path(models, len(scores)):
            spoken = tuple(filter(None, words))
            if spoken not in of_language:
                of_language[spoken] = language_score(graph, spoken)
            states, leaves = np.array(path).T
            total = scores[np.arange(len(scores)), states].sum(dtype=float)
            total += np.log(np.where(leaves, 1 - models.stay[states], models.stay[states])).sum()
            total += balance.language_weight * of_language[spoken] - balance.penalty * len(spoken)
            if total > best[0]:
                best = total, list(spoken)
        assert (found.score, found.words) == (pytest.approx(best[0]), best[1])


def test_words_have_their_frames_and_a_short_clip_has_none():
    models = topology(np.random.default_rng(0))
    states = [0, 0, 1, 2, 2, 1, 1, 2, 0, 5, 6, 7]
    scores = 50 * np.eye(8)[states]
    decode = Decoder(one_sentence(["a", "a", "c"]), models, Balance())
    whole, short = decode(Frames.of([scores, scores[:6]]))
    assert whole.spans == [(2, 5), (5, 8), (9, 12)] and whole.states.tolist() == states
    assert (short.words, short.score) == ([], -math.inf)
    assert word_errors(["a", "a", "c"], short.words, {"c"}) == (0, 3, 0, 1)


@given(st.lists(SENTENCES.filter(bool), min_size=1, max_size=5))
def test_a_bigram_model_gives_each_history_a_distribution_without_zeros(sentences):
    graph = bigram_model(sentences)
    (shared,) = {arc.target for arc in graph.arcs if arc.target != END and not arc.word}
    alone = {arc.word: arc.log_chance for arc in graph.arcs if arc.source == shared}
    for node in {arc.source for arc in graph.arcs} - {shared}:
        arcs = [arc for arc in graph.arcs if arc.source == node]
        (detour,) = (arc.log_chance for arc in arcs if arc.target == shared)
        seen = {arc.word: arc.log_chance for arc in arcs if arc.target != shared}
        assert all(seen[word] >= detour + alone[word] for word in seen)
        chances = {word: detour + chance for word, chance in alone.items()} | seen
        assert np.exp(list(chances.values())).sum() == pytest.approx(1)
    assert graph.departure(graph.words[::-1] * 2) is None


@given(SENTENCES.filter(bool), SENTENCES)
def test_word_errors_agree_with_kaldi(reference, hypothesis):
    errors = word_errors(reference, hypothesis, WORDS)
    theirs = kaldialign.edit_distance(reference, hypothesis)
    assert errors.total == theirs["total"]
    assert errors.insertions - errors.deletions == theirs["ins"] - theirs["del"]
    assert errors.keywords == errors.substitutions + errors.deletions


def test_only_unmatched_keywords_of_the_reference_count():
    said, found = map(str.split, ("set red at f two now", "set red two at s two"))
    assert word_errors(said, found, {"f", "s", "two"}).keywords == 1
