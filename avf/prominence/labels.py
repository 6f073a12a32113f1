"""Prominence's share of the quick check: each word's label, and whether every split can train."""

import math

from avf.config import DEMO, ProminenceSettings
from avf.corpus.annotations import agreement, is_prominent
from avf.corpus.checked import Corpus, by_speaker
from avf.corpus.listings import SpeakerAgreement
from avf.corpus.rows import CheckedRow, spell_transcripts
from avf.errors import AvfError
from avf.prominence.splits import least_utterances, too_few

MOSTLY_PLAIN = 0.7  # of the labelled rows


def _is_marked(checked: CheckedRow) -> bool:
    return bool(checked.words) and all(word.levels for word in checked.words)


def _label_by_majority(corpus: Corpus, min_kappa: float) -> None:
    marked = [checked for checked in corpus.used if _is_marked(checked)]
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


def _label_and_split(corpus: Corpus, settings: ProminenceSettings) -> None:
    """Leaves only the rows with labels in use."""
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
        pools = settings.split == "utterances" and len(by_speaker(corpus.readable)) > 1
        advice = "; with 'split: speakers', all speakers' labels train one model" if pools else ""
        corpus.complain("corpus", f"no speaker is left: {reasons}{advice}")


def _note_empty_tiers(corpus: Corpus) -> None:
    """A script may have put an empty tier into files that nobody has labelled yet."""
    plain = sum(not any(labels) for labels in corpus.labels.values())
    if plain > MOSTLY_PLAIN * len(corpus.labels) and corpus.settings.corpus != DEMO:
        corpus.notes.append(
            f"{plain:,} of {len(corpus.labels):,} labelled rows have no prominent word. An empty "
            "tier says that none is; remove it from the rows that are not labelled yet"
        )


def _add_unlabelled(corpus: Corpus, rows: list[CheckedRow]) -> None:
    """They are measured, and scored by the final model."""
    aligner = corpus.config.aligner
    if aligner.dictionary:
        corpus.files.source(aligner.dictionary)  # for the provenance
    corpus.lexicon, problems = spell_transcripts(
        rows, aligner.model, aligner.dictionary, in_config=True
    )
    corpus.problems += problems
    for checked in rows:
        if checked.texts:
            corpus.labels[checked.id] = [None] * len(checked.texts)
            corpus.used.append(checked)
        elif not checked.row.transcript:
            corpus.left_out[checked.id] = "has neither an alignment nor a transcript"
    corpus.used.sort(key=lambda checked: checked.id)
    if count := sum(checked.id in corpus.labels for checked in rows):
        corpus.notes.append(
            f"{count:,} rows have no prominence labels; prominence/predictions.csv has their scores"
        )


def label_words(corpus: Corpus) -> None:
    settings = corpus.settings
    assert isinstance(settings, ProminenceSettings)
    unlabelled = [checked for checked in corpus.used if not _is_marked(checked)]
    if len(unlabelled) == len(corpus.used):
        tier = corpus.config.tiers.prominence or "prominence"
        raise AvfError(
            f"{corpus.settings.corpus}: no alignment has labels, in a tier '{tier}' or in a tier "
            f"'{tier}-<name>' for each annotator; 'tiers: {{prominence: NAME}}' names another. "
            "Without labels, avf measure gives each word's measures and a prominence score"
        )
    _label_and_split(corpus, settings)
    if corpus.used:
        _note_empty_tiers(corpus)
        _add_unlabelled(corpus, unlabelled)


def count_words(corpus: Corpus) -> str:
    usable = (labels for name, labels in corpus.labels.items() if name not in corpus.faults)
    labels = [label for labels in usable for label in labels]
    unlabelled = labels.count(None)
    text = f"{len(labels) - unlabelled:,} words, {labels.count(1):,} of them prominent"
    return f"{text}, and {unlabelled:,} without labels" if unlabelled else text
