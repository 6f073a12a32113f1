"""The sentences' share of the quick check: each row's words, the grammar, and the vocabulary."""

from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path

from avf.config import SentenceSettings
from avf.corpus.checked import Corpus
from avf.corpus.rows import CheckedRow
from avf.corpus.transcripts import typed_words
from avf.corpus.words import Word, word_key
from avf.errors import AvfError
from avf.evaluation.splits import untrainable
from avf.sentences.graphs import WordGraph
from avf.sentences.jsgf import read_grammar
from avf.sentences.spelling import as_known, words_in
from avf.sentences.topology import MOST_WORDS

MOST_CHAINS = 2000  # the decoder's memory grows with them
MOST_NAMED = 8
RARE = 3  # a word that occurs less often


def _examples(words: list[str]) -> str:
    return ", ".join(f"'{word}'" for word in words[:MOST_NAMED]) + ", …" * (len(words) > MOST_NAMED)


def _read_grammars(corpus: Corpus, settings: SentenceSettings) -> dict[str, WordGraph]:
    graphs = {}
    for path in dict.fromkeys(filter(None, [settings.grammar, *settings.sweep.get("grammar", [])])):
        try:
            corpus.grammars[path], graph = corpus.files.source(path), read_grammar(Path(path))
            if (chains := len({(a.word, a.target) for a in graph.arcs if a.word})) > MOST_CHAINS:
                size = f"{chains:,} words, counting each place where one may stand"
                raise AvfError(f"{path} has {size}, and the limit is {MOST_CHAINS:,}")
            graphs[path] = graph
        except AvfError as error:
            corpus.complain("grammar", str(error))
    return graphs


def _timed_words(checked: CheckedRow, known: Container[str]) -> Iterator[Word]:
    """The words of an interval that has several share it."""
    for text, start, end, _ in checked.words:
        parts = list(as_known(words_in(text), known)) or [word_key(text)]
        step = (end - start) / len(parts)
        for number, part in enumerate(parts):
            yield Word(part, start + number * step, start + (number + 1) * step, {})


def _read_sentences(corpus: Corpus, known: Container[str]) -> None:
    for checked in corpus.used:
        checked.words, row = list(_timed_words(checked, known)), checked.row
        typed = as_known(words_in(row.transcript or row.label or ""), known)
        checked.sentence = [word.text for word in checked.words] or list(typed)
        if not checked.sentence:
            corpus.problems.append(f"{row.where}: the row has no alignment, and no transcript")
    corpus.vocabulary = sorted({word for checked in corpus.used for word in checked.sentence})
    label = {word: number for number, word in enumerate(corpus.vocabulary)}
    for checked in corpus.used:
        if checked.sentence:
            corpus.labels[checked.id] = [label[word] for word in checked.sentence]
    corpus.keep_labelled()
    for word in filter(str.isdecimal, corpus.vocabulary):
        if (spelt := " ".join(typed_words(word))) in label:
            corpus.notes.append(f"'{word}' and '{spelt}' count as two words")


def _check_grammar(corpus: Corpus, path: str, graph: WordGraph) -> None:
    name = Path(path).name
    if lacking := sorted(set(graph.words) - set(corpus.vocabulary)):
        cause = f"no row has these words of {name}, so they cannot be learned"
        corpus.complain("grammar", f"{cause}: {', '.join(lacking)}")
    for checked in corpus.used:
        if (at := graph.departure(words := checked.sentence)) is not None:
            cause = "it ends too soon"
            if at < len(words):
                place = f"follow '{' '.join(words[max(at - 3, 0) : at])}'" if at else "come first"
                cause = f"'{words[at]}' cannot {place}"
            corpus.problems.append(f"{checked.row.where}: not a sentence of {name}: {cause}")


def _untrained(corpus: Corpus) -> Counter[str]:
    """The tested words that their fold's training part lacks, with their counts."""
    rows = [checked for checked in corpus.used if checked.id not in corpus.faults]
    untrained: Counter[str] = Counter()
    for fold in corpus.folds:
        trained = {word for row in rows if corpus.fold[row.id] != fold for word in row.sentence}
        tested = (word for row in rows if corpus.fold[row.id] == fold for word in row.sentence)
        untrained.update(word for word in tested if trained and word not in trained)
    return untrained


def untrainable_words(corpus: Corpus) -> list[str]:
    """A grammar's words must all be learned. Without one, the others count as errors."""
    if not corpus.grammars:
        return []
    ids = [name for name in corpus.labels if name not in corpus.faults]
    labels = [label or 0 for name in ids for label in corpus.labels[name]]
    folds = [corpus.fold[name] for name in ids for _ in corpus.labels[name]]
    return untrainable(
        corpus.vocabulary, labels, folds, corpus.folds if len(set(folds)) > 1 else []
    )


def _check_vocabulary(corpus: Corpus) -> None:
    untrained, spoken = _untrained(corpus), sum(len(checked.sentence) for checked in corpus.used)
    lacking = (
        f"{untrained.total():,} of the {spoken:,} spoken words are not in their fold's training "
        f"part ({_examples(sorted(untrained))})"
    )
    if len(corpus.vocabulary) > MOST_WORDS:
        size = f"it has {len(corpus.vocabulary):,} different words"
        corpus.complain("corpus", f"{size}, and the limit for whole-word models is {MOST_WORDS}")
    elif problems := untrainable_words(corpus):
        for problem in problems:
            corpus.complain("grammar", problem)
    elif 2 * untrained.total() > spoken:
        advice = "whole-word models need each word several times, and spaces between words"
        corpus.complain("corpus", f"{lacking}; {advice}")
    elif untrained:
        corpus.notes.append(f"{lacking}, so they will count as errors")
    counts = Counter(word for checked in corpus.used for word in checked.sentence)
    if rare := sorted(word for word in counts.keys() - untrained.keys() if counts[word] < RARE):
        corpus.notes.append(f"too rare to be learned well, or misspelt: {_examples(rare)}")


def label_sentences(corpus: Corpus) -> None:
    settings = corpus.settings
    assert isinstance(settings, SentenceSettings)
    graphs = _read_grammars(corpus, settings)
    _read_sentences(corpus, {word for graph in graphs.values() for word in graph.words})
    corpus.assign_units()
    if not corpus.used:
        return
    corpus.assign_folds([0] * len(corpus.used))
    for path, graph in graphs.items():
        _check_grammar(corpus, path, graph)
    _check_vocabulary(corpus)
    if absent := sorted(set(as_known(settings.keywords, corpus.vocabulary)) - {*corpus.vocabulary}):
        corpus.notes.append(f"no row has the keywords {_examples(absent)}")


def count_sentences(corpus: Corpus) -> str:
    usable = [checked.sentence for checked in corpus.used if checked.id not in corpus.faults]
    words = sum(map(len, usable))
    return f"{words:,} words, {len(corpus.vocabulary):,} of them different"
