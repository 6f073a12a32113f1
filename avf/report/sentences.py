"""The report's chapter on whole sentences."""

from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from avf.conditions import CLEAN
from avf.config import SentenceSettings
from avf.parts import FUSIONS
from avf.report.blocks import comparison_blocks, condition_table, snr_blocks, speaker_picture
from avf.report.page import Block
from avf.report.prose import counted
from avf.report.recognition import GROUPS, feature_sentences, used_streams, what_video_adds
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


def _kinds_of_error(results: Results) -> Block:
    rates = results.all_rates[results.all_rates["method"].isin(results.complete)]
    means = rates.groupby("method", sort=False)[["wer", *KINDS]].mean().dropna(axis=1)
    cells = means.rename(index=results.title, columns=KINDS | {"wer": "WER"})
    text = (
        "In percent, as the mean over all conditions. Substituted, deleted and inserted words add "
        "up to the WER. error_rates.csv has each condition."
    )
    table = results.table("kinds of error", cells.reset_index(names="Method"))
    return Block("Kinds of error", text, tables=[table])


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
        rows.append((name, "Said", _marked(reference, reference)))
        for method in methods:
            hypothesis = table.loc[(name, method), "hypothesis"]
            rows.append(("", results.title(method), _marked(reference, hypothesis)))
    cells = pd.DataFrame(rows, columns=["Utterance", "Method", "Words"])
    text = (
        f"For {condition_name(results.noise_title(noise), snr)}, from evenly spaced utterances. "
        "Wrong words are in brackets, and […] is a missing one. hypotheses.csv has them all."
    )
    return Block("Example transcripts", text, tables=[results.table("examples", cells, text=3)])


def _methods(results: Results) -> list[str]:
    table, streams = results.settings.method_table(), used_streams(results)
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
            "The robust methods scored states with a convolutional network for each modality, "
            "trained with made-up variation and never with the test noises."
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
        Block("WER per speaker", "", [speaker_picture(results)]),
    ]
    sentences = counted(results.tables["hypotheses"]["id"].nunique(), "sentence")
    items = f"{sentences} with {counted(results.rates['words'].iloc[0], 'word')}"
    return StudyText(blocks, items, None, _methods(results), what_video_adds(results))
