"""Recognition's share of the quick check: each word's class, and whether every fold can train."""

import re
from collections import Counter

from avf.config import RecognitionSettings
from avf.corpus.checked import Corpus
from avf.corpus.rows import spell_transcripts
from avf.corpus.transcripts import phone_counts, typed_words
from avf.corpus.words import bare_key, is_pause, without_accents, word_key
from avf.evaluation.splits import untrainable


def _note_near_misses(corpus: Corpus, unmatched: Counter[str]) -> None:
    """An accent or a hyphen can make another word, so only the user knows."""

    def letters(word: str) -> str:
        return re.sub(r"\W", "", without_accents(word_key(word)))

    meant = {letters(word): word for word in corpus.vocabulary}
    for text, count in sorted(unmatched.items()):
        if letters(text) and letters(text) in meant:
            corpus.notes.append(
                f"'{text}' ({count:,} times) is not the vocabulary's '{meant[letters(text)]}'"
            )


def _classes_by_spelling(vocabulary: list[str]) -> dict[str, int]:
    """An aligner's "two" is the vocabulary's "2", and its "now" the vocabulary's "Now!"."""
    exact = {word_key(word): label for label, word in enumerate(vocabulary)}
    numbers = {" ".join(typed_words(key)): label for key, label in exact.items() if key.isdecimal()}
    bare = {bare_key(key): label for key, label in exact.items() if bare_key(key)}
    return numbers | bare | exact


def _label_rows(corpus: Corpus, *, has_vocabulary: bool) -> None:
    """With a vocabulary, each of its words is a token; without, each row is."""
    classes = _classes_by_spelling(corpus.vocabulary)
    unmatched: Counter[str] = Counter()
    for checked in corpus.used:
        row = checked.row
        if not has_vocabulary:
            checked.words = []
        elif row.transcript and not checked.texts:
            continue  # its transcript is a problem already
        texts = checked.texts or [row.label or ""]
        if not texts[0]:
            lack = "alignment or transcript" if has_vocabulary else "and the config no vocabulary"
            corpus.problems.append(f"{row.where}: the row has no label, {lack}")
        labels = [classes.get(word_key(text), classes.get(bare_key(text))) for text in texts]
        unmatched.update(text for text, label in zip(texts, labels, strict=True) if label is None)
        if any(label is not None for label in labels):
            corpus.labels[row.id] = labels
        elif not checked.texts:
            corpus.left_out[row.id] = f"its label '{texts[0]}' is not a word of the vocabulary"
    corpus.keep_labelled()
    _note_near_misses(corpus, unmatched)


def _tokens(corpus: Corpus) -> list[tuple[str, int]]:
    """The id and class of each token whose clip has no fault."""
    return [
        (name, label)
        for name, labels in corpus.labels.items()
        for label in labels
        if label is not None and name not in corpus.faults
    ]


def untrainable_words(corpus: Corpus) -> list[str]:
    tokens = _tokens(corpus)
    folds = [corpus.fold[name] for name, _ in tokens]
    tested = corpus.folds if len(set(folds)) > 1 else []  # one fold is a problem already
    return untrainable(corpus.vocabulary, [label for _, label in tokens], folds, tested)


def label_tokens(corpus: Corpus) -> None:
    settings, aligner = corpus.settings, corpus.config.aligner
    assert isinstance(settings, RecognitionSettings)
    row_labels = [checked.row.label or "" for checked in corpus.used]
    words = settings.vocabulary or [label for label in row_labels if not is_pause(label)]
    spelling = {word_key(word): word for word in sorted(words)}
    corpus.vocabulary = [spelling[key] for key in sorted(spelling)]
    lexicons = [settings.lexicon, *settings.sweep.get("lexicon", [])]
    corpus.phones = {path or "": phone_counts(corpus.vocabulary, path) for path in lexicons}
    for path in filter(None, (*lexicons, aligner.dictionary)):
        corpus.files.source(path)  # for the provenance
    if settings.vocabulary:
        corpus.lexicon, problems = spell_transcripts(
            corpus.used, aligner.model, aligner.dictionary, sorted(spelling), in_config=True
        )
        corpus.problems += problems
    _label_rows(corpus, has_vocabulary=bool(settings.vocabulary))
    key = "vocabulary" if settings.vocabulary else "corpus"
    if (count := len(spelling)) < 2:
        corpus.complain(key, f"recognition needs a vocabulary of two words or more, not {count}")
    corpus.assign_units()
    if corpus.used:
        first_labels = dict(reversed(_tokens(corpus)))
        corpus.assign_folds([first_labels[checked.id] for checked in corpus.used])
    for problem in untrainable_words(corpus):
        corpus.complain(key, problem)


def count_tokens(corpus: Corpus) -> str:
    return f"{len(_tokens(corpus)):,} tokens of {len(corpus.vocabulary)} words"
