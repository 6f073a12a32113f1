"""The result tables of sentences."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from avf import archive
from avf.conditions import Condition
from avf.evaluation.resampling import Resampling
from avf.evaluation.sample import Outcome, Sample
from avf.evaluation.tables import BOUNDS, KEYS, shared_tables
from avf.pipeline.tables import write_tables
from avf.sentences.spelling import as_known
from avf.sentences.steps.records import Hypotheses, Sentences
from avf.sentences.word_errors import word_errors
from avf.studies import SENTENCES

KINDS = ["substitutions", "deletions", "insertions"]


def _outcome(
    references: Sequence[list[str]], texts: Sequence[str], keywords: Collection[str], sample: Sample
) -> Outcome:
    pairs = zip(references, texts, strict=True)
    counts = np.array([word_errors(said, text.split(), keywords) for said, text in pairs])
    errors, words = counts[:, :3].sum(axis=1), np.array(list(map(len, references)))
    spoken_keywords = sum(word in keywords for said in references for word in said)
    figures = dict(zip(KINDS, 100 * counts[:, :3].sum(axis=0) / words.sum(), strict=True))
    figures["sentence_error"] = 100 * (errors > 0).mean()
    figures["keyword_error"] = 100 * counts[:, 3].sum() / (spoken_keywords or np.nan)
    by_speaker = 100 * np.bincount(sample.resampling.speaker, errors) / sample.counts
    return Outcome(sample.resampling.means(errors, words), figures, {"wer": by_speaker})


def run(
    output: dict[str, Path],
    *,
    tokens: Path,
    hypotheses: list[Path],
    methods: list[str],
    audio_forms: dict[str, str],
    conditions: list[Condition],
    keywords: list[str],
    seed: int,
) -> None:
    """`hypotheses` are by method, and then by fold."""
    table = archive.load(tokens, Sentences)
    by_fold = np.concatenate([table.testing(fold) for fold in table.folds])
    order, tested = np.argsort(by_fold), np.sort(by_fold)
    items, references = table.items.select(tested), table.words(tested)
    resampling = Resampling.of(items.speaker.tolist(), items.unit.tolist(), seed)
    words = np.bincount(resampling.speaker, list(map(len, references))).astype(int)
    sample = Sample(resampling, np.unique(items.speaker), words, words.sum(), is_bounded=False)
    rows = pd.DataFrame({"id": items.id, "speaker": items.speaker, "fold": items.fold})
    said, files = list(map(" ".join, references)), iter(hypotheses)

    meant = set(as_known(keywords, table.vocabulary))
    outcomes: dict[str, list[Outcome]] = {method: [] for method in methods}
    parts = []
    for method in methods:
        folds = [archive.load(next(files), Hypotheses).texts for _ in table.folds]
        for (noise, snr, degradation), *found in zip(conditions, *folds, strict=False):
            texts = np.array([text for fold in found for text in fold], object)[order].tolist()
            outcomes[method].append(_outcome(references, texts, meant, sample))
            key = {"method": method, "noise": noise, "snr": snr}
            parts.append(
                rows.assign(**key, reference=said, hypothesis=texts, degradation=degradation)
            )
    tables = shared_tables(SENTENCES.metric, outcomes, conditions, sample, audio_forms)
    columns = [*KEYS, "words", "wer", *BOUNDS, *KINDS, "sentence_error", "keyword_error"]
    tables["error_rates"] = tables["error_rates"][columns]
    write_tables(output, tables | {"hypotheses": pd.concat(parts, ignore_index=True)})
