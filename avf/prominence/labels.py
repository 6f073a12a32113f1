"""Prominence's share of the quick check: each word's label, and whether every split can train."""

import math

from avf.config import ProminenceSettings
from avf.corpus.annotations import agreement, is_prominent
from avf.corpus.checked import Corpus, by_speaker
from avf.corpus.listings import SpeakerAgreement
from avf.prominence.splits import least_utterances, too_few


def _label_by_majority(corpus: Corpus, min_kappa: float) -> None:
    marked = []
    for checked in corpus.used:
        if checked.words and checked.words[0].levels:
            marked.append(checked)
        else:
            tiers = "a tier 'prominence', or 'prominence-<name>' for each annotator"
            where = checked.row.where
            corpus.problems.append(f"{where}: the alignment must be a TextGrid with {tiers}")
    speakers = by_speaker(marked)
    words = {name: [word for row in rows for word in row.words] for name, rows in speakers.items()}
    agreed = agreement(words)
    for speaker, rows in speakers.items():
        kappa = agreed.kappa[speaker]
        kept = math.isnan(kappa) or kappa >= min_kappa
        if any(len(word.levels) > 1 for word in words[speaker]):
            corpus.agreement.append(SpeakerAgreement(speaker, kappa, agreed.threshold, kept))
        for row in rows:
            if kept:
                corpus.labels[row.id] = [int(is_prominent(w, agreed.threshold)) for w in row.words]
            else:
                low = f"κ = {kappa:.2f}, below {min_kappa:g}"
                corpus.left_out[row.id] = f"the annotators of speaker {speaker} agree at {low}"
    corpus.keep_labelled()


def _lack(corpus: Corpus, ids: list[str], least: int) -> str | None:
    units = [corpus.unit[name] for name in ids for _ in corpus.labels[name]]
    labels = [bool(label) for name in ids for label in corpus.labels[name]]
    return too_few(units, labels, least)


def label_words(corpus: Corpus) -> None:
    settings = corpus.settings
    assert isinstance(settings, ProminenceSettings)
    _label_by_majority(corpus, settings.min_kappa)
    corpus.assign_units()
    if settings.split == "utterances":
        least = least_utterances(settings.inner_folds, settings.test_share)
        for speaker, rows in by_speaker(corpus.used).items():
            ids = [row.id for row in rows]
            if reason := _lack(corpus, ids, least):
                for name in ids:
                    corpus.left_out[name] = f"speaker {speaker} {reason}"
                    del corpus.labels[name]
        corpus.keep_labelled()
    elif corpus.used:
        corpus.assign_folds([0] * len(corpus.used))
        for fold in corpus.folds:
            training = [name for name in corpus.fold if corpus.fold[name] != fold]
            if reason := _lack(corpus, training, settings.inner_folds):
                corpus.complain("split", f"the training part of fold {fold} {reason}")
    if corpus.left_out and not corpus.used:
        reasons = "; ".join(sorted(set(corpus.left_out.values())))
        corpus.complain("corpus", f"no speaker is left: {reasons}")


def count_words(corpus: Corpus) -> str:
    usable = (labels for name, labels in corpus.labels.items() if name not in corpus.faults)
    labels = [label for labels in usable for label in labels]
    return f"{len(labels):,} words, {labels.count(1):,} of them prominent"
