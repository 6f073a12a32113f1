"""Each study's part of the quick check: the words' labels, and whether every fold can train."""

import math
import re
from collections import Counter

from avf.config import Prominence, Recognition
from avf.corpus.annotations import agreement, is_prominent
from avf.corpus.transcripts import typed_words
from avf.corpus.words import bare_key, is_pause, without_accents, word_key
from avf.evaluation.splits import untrainable
from avf.planning.corpus import Corpus, assign_folds, assign_units, by_speaker, spell_transcripts
from avf.prominence.splits import too_few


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


def label_tokens(corpus: Corpus, study: Recognition) -> None:
    labelled = [label for clip in corpus.clips if not is_pause(label := clip.row.label or "")]
    spelling = {word_key(word): word for word in sorted(study.vocabulary or labelled)}
    index = {key: number for number, key in enumerate(sorted(spelling))}
    corpus.vocabulary = [spelling[key] for key in index]
    if study.vocabulary:
        option = "'aligner: {dictionary: FILE}'"
        aligner = corpus.file.config.aligner
        corpus.lexicon, problems = spell_transcripts(
            corpus.clips, option, aligner.model, aligner.dictionary, list(index)
        )
        corpus.problems += problems
    # An aligner's "two" is the vocabulary's "2", and its "now" the vocabulary's "Now!".
    spelled = {" ".join(typed_words(key)): n for key, n in index.items() if key.isdecimal()}
    spelled |= {bare_key(key): n for key, n in index.items() if bare_key(key)} | index
    unmatched: Counter[str] = Counter()
    for clip in corpus.clips:
        if not study.vocabulary:
            clip.words = None
        elif clip.row.transcript and not clip.texts:
            continue  # its transcript is a problem already
        if not (texts := clip.texts or [clip.row.label or ""])[0]:
            advice = (
                "alignment or transcript" if study.vocabulary else "and the config no vocabulary"
            )
            corpus.problems.append(f"{clip.row.where}: the row has no label, {advice}")
        labels = [spelled.get(word_key(text), spelled.get(bare_key(text))) for text in texts]
        unmatched.update(text for text, label in zip(texts, labels, strict=True) if label is None)
        if any(label is not None for label in labels):
            corpus.labels[clip.row.id] = labels
        elif not clip.texts:
            corpus.left_out[clip.row.id] = f"its label '{texts[0]}' is not a word of the vocabulary"
    corpus.keep_labelled()
    _note_near_misses(corpus, unmatched)
    key = "vocabulary" if study.vocabulary else "corpus"
    if len(index) < 2:
        corpus.complain(
            key, f"recognition needs a vocabulary of two words or more, not {len(index)}"
        )
    own = {name: [x for x in labels if x is not None] for name, labels in corpus.labels.items()}
    assign_units(corpus)
    if own:
        assign_folds(corpus, [labels[0] for labels in own.values()])
    for problem in untrainable_words(corpus):
        corpus.complain(key, problem)


def untrainable_words(corpus: Corpus) -> list[str]:
    tokens = [
        (label, corpus.fold[name])
        for name, labels in corpus.labels.items()
        for label in labels
        if label is not None and name not in corpus.faults
    ]
    folds = [fold for _, fold in tokens]
    tested = corpus.folds if len(set(folds)) > 1 else []  # one fold is a problem already
    return untrainable(corpus.vocabulary, [label for label, _ in tokens], folds, tested)


def label_words(corpus: Corpus, study: Prominence) -> None:
    for clip in corpus.clips:
        if not clip.words or not clip.words[0].levels:
            tiers = "a tier 'prominence', or 'prominence-<name>' for each annotator"
            corpus.problems.append(
                f"{clip.row.where}: the alignment must be a TextGrid with {tiers}"
            )
    speakers = by_speaker([clip for clip in corpus.clips if clip.words and clip.words[0].levels])
    words = {name: [w for clip in own for w in clip.words or ()] for name, own in speakers.items()}
    agreed = agreement(words)
    for speaker, clips in speakers.items():
        kappa = agreed.kappa[speaker]
        kept = math.isnan(kappa) or kappa >= study.min_kappa
        if any(len(word.levels) > 1 for word in words[speaker]):
            corpus.kappa.append([speaker, kappa, agreed.threshold, kept])
        for clip in clips:
            if kept:
                corpus.labels[clip.row.id] = [
                    is_prominent(w, agreed.threshold) for w in clip.words or ()
                ]
            else:
                low = f"κ = {kappa:.2f}, below {study.min_kappa:g}"
                corpus.left_out[clip.row.id] = f"the annotators of speaker {speaker} agree at {low}"
    corpus.keep_labelled()
    assign_units(corpus)

    def lack(names: list[str], least: int) -> str | None:
        units = [corpus.unit[name] for name in names for _ in corpus.labels[name]]
        return too_few(units, [label for name in names for label in corpus.labels[name]], least)

    if study.split == "utterances":
        for speaker, clips in by_speaker(corpus.clips).items():
            if reason := lack(names := [clip.row.id for clip in clips], least_utterances(study)):
                corpus.left_out |= dict.fromkeys(names, f"speaker {speaker} {reason}")
        corpus.labels = {k: own for k, own in corpus.labels.items() if k not in corpus.left_out}
        corpus.keep_labelled()
    elif corpus.clips:
        assign_folds(corpus, [0] * len(corpus.clips))
        for fold in corpus.folds:
            if reason := lack(
                [n for n, own in corpus.fold.items() if own != fold], study.inner_folds
            ):
                corpus.complain("split", f"the training part of fold {fold} {reason}")
    if speakers and not corpus.clips:
        corpus.complain(
            "corpus", "no speaker is left: " + "; ".join(sorted(set(corpus.left_out.values())))
        )


def least_utterances(study: Prominence) -> int:
    """Of each class, in a per-speaker split: one for each inner fold, besides the test part."""
    return (
        math.ceil(study.inner_folds / (1 - study.test_share)) if study.split == "utterances" else 0
    )
