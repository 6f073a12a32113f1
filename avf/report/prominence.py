"""The report's chapter on word prominence."""

import numpy as np
import pandas as pd

from avf.config import DEMO, ProminenceSettings
from avf.parts import FUSIONS
from avf.prominence.methods import CUE_TITLES
from avf.report import plots
from avf.report.blocks import (
    comparison_blocks,
    condition_table,
    method_groups,
    snr_blocks,
    speaker_picture,
)
from avf.report.page import Block, number
from avf.report.prose import counted
from avf.report.results import Results, StudyText, condition_name, span
from avf.report.variations import degradation_blocks, sweep_blocks

GROUPS = {
    "Overview": (
        "audio_fldf_extended",
        "video_fldf_full",
        "av_ff",
        "av_df",
        "av_fldf_extended",
        "av_learned",
    ),
    "Audio alone": (
        "audio_ff",
        "audio_fldf",
        "audio_fldf_full",
        "audio_fldf_extended",
        "audio_learned",
        "audio_unsupervised",
    ),
    "Video alone": ("video_ff", "video_fldf", "video_fldf_full"),
    "Audio-visual fusion": (
        "av_df",
        "av_df_weighted",
        "av_fldf",
        "av_fldf_full",
        "av_fldf_extended",
        "av_fldf_extended_weighted",
    ),
}


def _detection_table(results: Results) -> Block:
    rates = results.rates.set_index("method")
    clean = rates[np.isinf(rates["snr"])]
    figures = pd.DataFrame({"Clean AUC": clean["auc"], "Clean EER (%)": clean["eer"]})
    if results.noises:
        noisy = rates[np.isfinite(rates["snr"])].groupby("method")[["auc", "eer"]].mean()
        figures["Noisy AUC"], figures["Noisy EER (%)"] = noisy["auc"], noisy["eer"]
    best, cells = figures == figures.min(), figures.copy()
    for column in figures.filter(like="AUC"):
        best[column] = figures[column] == figures[column].max()
        cells[column] = figures[column].map(lambda auc: number(auc, 3), na_action="ignore")
    cells.insert(0, "Method", cells.index.map(results.title))
    cells.insert(3, "95% interval", [span(row) for row in clean.itertuples()])
    text = (
        "FF is feature fusion, DF decision fusion, FLDF feature-level decision fusion, and AV "
        "audio-visual."
    )
    if results.noises:
        text += " The noisy columns are means that leave out clean speech."
    if results.degradations:
        text += " No column has a degradation."
    return Block("Detection", text, tables=[results.table("detection", cells, best)])


def _curves(results: Results) -> Block:
    table, pictures = results.undegraded("roc"), []
    overview = next(iter(method_groups(results, GROUPS, results.complete).values()))
    looks = {name: results.looks[name] for name in overview}
    for noise, snr in dict.fromkeys([("clean", np.inf), results.hardest()]):
        rows = table[(table["noise"] == noise) & (table["snr"] == snr)].dropna()
        for kind in ("ROC", "DET") if len(rows) else ():
            title = f"{kind}: {condition_name(results.noise_title(noise), snr)}"
            pictures.append(
                results.picture(title, plots.curves(title, rows, looks, det=kind == "DET"))
            )
    return Block(
        "ROC and DET curves", "A curve crosses the dotted line at its equal error rate.", pictures
    )


def _cue_title(name: str) -> str:
    cue, bracket, values = name.partition("[")
    return f"{CUE_TITLES[cue]} {bracket}{values}".strip()


def _features(results: Results) -> list[Block]:
    if not len(table := results.undegraded("features")):
        return []
    wide = table.groupby(["feature", "snr"])["eer"].mean().unstack().loc[table["feature"].unique()]
    wide = wide.rename(
        index=_cue_title, columns=lambda snr: "clean" if np.isinf(snr) else f"{snr:g}"
    )
    figure = plots.heat_map("One SVM for each feature", wide, results.label, x="SNR (dB)")
    return [Block("Single features", "Chance is 50%.", [results.picture("features", figure)])]


def _speakers(results: Results, settings: ProminenceSettings) -> Block:
    block = Block("Each speaker", "", [speaker_picture(results)])
    if len(kappa := results.tables["kappa"]):
        annotators = "simulated annotators" if settings.corpus == DEMO else "annotators"
        figure = plots.agreement(f"Agreement between {annotators}", kappa, settings.min_kappa)
        block.pictures.append(results.picture("kappa", figure))
    return block


def _random_splits(results: Results, settings: ProminenceSettings) -> str | None:
    if settings.split != "utterances":
        return None
    unit = "words" if results.config.protocol == "published" else "utterances"
    return (
        f"Each speaker's {unit} were split at random {counted(settings.repeats, 'time')}, "
        f"stratified, with {settings.test_share:.0%} for testing; scores were pooled over splits "
        "and speakers."
    )


def _methods(results: Results, settings: ProminenceSettings) -> list[str]:
    table, sentences = settings.method_table(), []
    is_learned = [table[name].fusion == FUSIONS["learned"] for name in results.methods]
    if agreement := results.overview.agreement:
        sentences.append(
            "Labels were the annotators' majority vote, with levels from "
            f"{agreement[0].prominent_from} up as prominent; speakers with Fleiss' κ below "
            f"{settings.min_kappa:g} were left out."
        )
    is_unsupervised = ["audio_unsupervised" in table[name].streams for name in results.methods]
    if not all(is_unsupervised):
        costs, gammas = (
            " or ".join(
                ", ".join(f"{value:g}" for value in each) for each in results.values_of(key)
            )
            for key in ("c", "gamma")
        )
        sentences.append(
            "Each word and its neighbours were described by functionals and DCT contours, and "
            f"classified by RBF SVMs (C in {costs}; γ in {gammas} over the mean squared distance) "
            "whose calibrated posteriors were fused (after Heckmann)."
        )
    if any(is_learned):
        sentences.append(
            "The learned methods added to the product of those posteriors: an SVM on a compact "
            "description of the sound, each cue's departure from the same word in the training "
            "part, and how often that word was prominent there. Logistic regression fused the "
            "out-of-sample scores."
        )
    if any(is_unsupervised):
        sentences.append(
            "The unsupervised score summed each word's length, pitch height or depth, pitch "
            "movement, loudness and spectral emphasis relative to the words around it, and used "
            "no labels."
        )
    if results.degradations:
        sentences.append("Training and test had the same noise, SNR and degradation.")
    elif results.noises:
        sentences.append("Training and test had the same noise and SNR.")
    return sentences


def chapter(results: Results) -> StudyText:
    settings = results.settings
    assert isinstance(settings, ProminenceSettings)
    blocks = [
        *snr_blocks(results, GROUPS),
        _detection_table(results),
        *degradation_blocks(results, GROUPS),
        *(
            [condition_table(results, "EER in every condition", "eers")]
            if results.degradations
            else []
        ),
        *sweep_blocks(results),
        *comparison_blocks(results),
        _curves(results),
        *_features(results),
        _speakers(results, settings),
    ]
    items = counted(results.rates["words"].iloc[0], "word")
    return StudyText(blocks, items, _random_splits(results, settings), _methods(results, settings))
