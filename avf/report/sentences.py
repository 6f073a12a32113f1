"""The report's chapter on whole sentences."""

from collections import Counter
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from avf.conditions import CLEAN
from avf.config import SentenceSettings
from avf.parts import FUSIONS
from avf.report.blocks import condition_table, confused_pairs, snr_blocks, speaker_blocks
from avf.report.comparisons import comparison_blocks
from avf.report.page import Block
from avf.report.prose import counted
from avf.report.recognition import (
    GROUPS,
    feature_sentences,
    robust_training,
    training_terms,
    used_streams,
)
from avf.report.results import Results, StudyText, condition_name
from avf.report.variations import degradation_blocks, sweep_blocks

EXAMPLES = 4
EXAMPLE_WORDS = 40
KINDS = {
    "substitutions": "Substituted",
    "deletions": "Deleted",
    "insertions": "Inserted",
    "sentence_error": "Wrong sentences",
    "keyword_error": "Wrong keywords",
}


def _word_counts(results: Results) -> pd.DataFrame:
    """How often the best method made each word of each. A deleted word became ""."""
    table, counts = results.tables["hypotheses"], Counter[tuple[str, str]]()
    for row in table[table["method"] == results.best].itertuples():
        said, found = str(row.reference).split(), str(row.hypothesis).split()
        for edit in Levenshtein.opcodes(said, found):
            became = chain(found[edit.dest_start : edit.dest_end], repeat(""))
            counts.update(zip(said[edit.src_start : edit.src_end], became, strict=False))
    rows = [(*pair, count) for pair, count in sorted(counts.items())]
    return pd.DataFrame(rows, columns=["label", "predicted", "count"])


def _kinds_of_error(results: Results) -> Block:
    rates = results.all_rates[results.all_rates["method"].isin(results.complete)]
    means = rates.groupby("method", sort=False)[["wer", *KINDS]].mean().dropna(axis=1)
    means["wer"] = list(map(results.mean, means.index))
    cells = means.rename(index=results.title, columns=KINDS | {"wer": "WER"})
    over = ", as the mean over all conditions" if results.conditions > 1 else ""
    caption = (
        f"Each method's errors in percent{over}. Substituted, deleted and inserted words add up to "
        "the WER, which has its 95% interval."
    )
    table = results.table("kinds of error", caption, cells.reset_index(names="Method"))
    tables = [table, *confused_pairs(results, _word_counts(results))]
    return Block("Kinds of error", tables=tables, files=results.files("error_rates"))


def _marked(reference: str, hypothesis: str) -> str:
    said, found, shown = reference.split(), hypothesis.split(), []
    for edit in Levenshtein.opcodes(said, found):
        words = found[edit.dest_start : edit.dest_end] or ["…"] * (edit.src_end - edit.src_start)
        shown += words if edit.tag == "equal" else [f"[{word}]" for word in words]
    return " ".join(shown[:EXAMPLE_WORDS]) + " etc." * (len(shown) > EXAMPLE_WORDS)


def _examples(results: Results) -> Block:
    noise, snr = results.hardest() if results.noises else CLEAN[:2]
    wanted = [results.best, *results.names_of(["robust_audio", "robust_video", "two_level"])]
    methods = list(dict.fromkeys([*wanted, *results.complete]))[:4]
    table = results.undegraded("hypotheses")
    table = table[(table["noise"] == noise) & (table["snr"] == snr)].set_index(["id", "method"])
    ids, rows = table.index.unique("id"), []
    for name in ids[np.unique(np.linspace(0, len(ids) - 1, EXAMPLES).astype(int))]:
        reference = table.loc[(name, results.best), "reference"]
        rows.append((f"Said in {name}", _marked(reference, reference)))
        for method in methods:
            hypothesis = table.loc[(name, method), "hypothesis"]
            rows.append((results.title(method), _marked(reference, hypothesis)))
    cells = pd.DataFrame(rows, columns=["Method", "Words"])
    caption = (
        f"For {condition_name(results.noise_title(noise), snr)}, from evenly spaced utterances. "
        "Wrong words are in brackets, and […] is a missing one."
    )
    tables = [results.table("examples", caption, cells, text=2)]
    tables[0].best = {(row, "Method") for row in range(0, len(rows), len(methods) + 1)}
    return Block("Example transcripts", tables=tables, files=results.files("hypotheses"))


def _methods(results: Results) -> list[str]:
    table, streams = results.method_table, used_streams(results)
    languages = [
        f"the grammar {Path(path).name}" if path else "a bigram model of the training part"
        for path in results.values_of("grammar")
    ]
    sentences = [
        "Whole-word HMMs with a state for each "
        f"{' or '.join(f'{1000 * each:g}' for each in results.values_of('state_length'))} ms of a "
        "word's typical length, and optional silence, were decoded every 20 ms by exact Viterbi "
        f"search through {' or '.join(languages)}.",
        "The language weight and the insertion penalty were chosen on held-out training speech.",
        *feature_sentences(results),
    ]
    if "cca_window" in streams:
        taus = " or ".join(map(str, results.values_of("tau")))
        sentences.append(f"Windowed CCA (τ = {taus} frames) was followed by MLLT.")
    if any(table[method].fusion == FUSIONS["frame_weights"] for method in results.methods):
        sentences.append(
            "Multi-stream HMMs weighted two streams frame by frame by their reliabilities, as "
            "learned from clean speech and white noise at 20, 10 and 0 dB."
        )
    if any(recipe.kind == "robust" for recipe in streams.values()):
        sentences.append(
            "The robust methods scored states with a convolutional network for each modality. "
            f"They {robust_training(results)}"
        )
    if "robust" in streams and results.sees and results.overview.hears:
        sentences.append(
            "The picture's lag was found for each utterance, and the two networks were weighted "
            "frame by frame by their reliabilities."
        )
    return sentences


def chapter(results: Results) -> StudyText:
    assert isinstance(results.settings, SentenceSettings)
    groups = {title: methods for title, methods in GROUPS.items() if title != "Feature fusion"}
    groups["The paper's methods"] += ("cca_window",)
    blocks = [
        *snr_blocks(results, groups),
        *degradation_blocks(results, groups),
        condition_table(results, "Word error rates", "errors"),
        _kinds_of_error(results),
        _examples(results),
        *sweep_blocks(results),
        *comparison_blocks(results),
        *speaker_blocks(results, groups),
    ]
    sentences = counted(results.tables["hypotheses"]["id"].nunique(), "sentence")
    items = f"{sentences} with {counted(results.rates['words'].iloc[0], 'word')}"
    terms = "The word error rate (WER) counts wrong, missing and extra words in whole sentences."
    return StudyText(
        blocks, items, None, _methods(results.tested), terms + training_terms(results.tested)
    )
