"""The report's chapter on word prominence."""

import numpy as np
import pandas as pd

from avf.config import DEMO, ProminenceSettings
from avf.parts import FUSIONS
from avf.prominence.methods import CUE_TITLES
from avf.report import plots
from avf.report.blocks import condition_table, overview, snr_blocks, speaker_blocks
from avf.report.comparisons import comparison_blocks
from avf.report.page import Block
from avf.report.prose import counted, listed
from avf.report.results import Results, StudyText, condition_name, estimate
from avf.report.table import Estimate
from avf.report.variations import degradation_blocks, sweep_blocks

ABBREVIATIONS = {
    "AV": "AV is audio-visual",
    "FF": "FF is feature fusion (one classifier for all features)",
    "DF": "DF is decision fusion (one for each modality)",
    "FLDF": "FLDF is feature-level decision fusion (one classifier for each feature)",
}
GROUPS = {
    "Overview": (
        "av_learned",
        "av_fldf_extended",
        "audio_fldf_extended",
        "video_fldf_full",
        "av_df",
        "av_ff",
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


def _terms(results: Results) -> str:
    words = {word for look in results.looks.values() for word in look.title.split()}
    meanings = [text for word, text in ABBREVIATIONS.items() if word in words]
    eer = "At the equal error rate (EER), misses and false alarms are equally likely."
    return f"{eer} {listed(meanings)}." if meanings else eer


def _detection_table(results: Results) -> Block:
    """The paper's table 1."""
    summary, columns, best = results.tables["summary"], {}, {}
    for speech, rows in summary.groupby("speech", sort=False):
        auc, eer = (f"{str(speech).capitalize()} {name}" for name in ("AUC", "EER (%)"))
        areas = [Estimate(row.auc, row.auc_low, row.auc_high, 3) for row in rows.itertuples()]
        rates = [estimate(row, "eer") for row in rows.itertuples()]
        columns[auc], columns[eer] = (pd.Series(each, rows["method"]) for each in (areas, rates))
        best[auc] = rows["method"][rows["auc"] == rows["auc"].max()]
        best[eer] = rows["method"][rows["eer"] == rows["eer"].min()]
    names = list(results.looks)
    cells = pd.DataFrame(columns).loc[names].rename(index=results.title).reset_index(names="Method")
    caption = "The area under the ROC curve (AUC) and the EER of each method, with 95% intervals."
    if results.noises:
        caption += " The noisy columns are means that leave out clean speech."
    if results.degradations:
        caption += " No column has a degradation."
    table = results.table("detection", caption, cells)
    if len(names) > 1:
        table.best = {(names.index(name), column) for column in best for name in best[column]}
        table.caption += " Each column's best is in bold."
    return Block("Detection", tables=[table], files=results.files("summary", "detection"))


def _curves(results: Results) -> Block:
    table, pictures = results.undegraded("roc"), []
    looks = {name: results.looks[name] for name in overview(results, GROUPS)}
    for noise, snr in dict.fromkeys([("clean", np.inf), results.hardest()]):
        rows = table[(table["noise"] == noise) & (table["snr"] == snr)].dropna()
        for kind in ("ROC", "DET") if len(rows) else ():
            title = f"{kind}: {condition_name(results.noise_title(noise), snr)}"
            figure = plots.curves(rows, looks, det=kind == "DET")
            pictures.append(results.picture(title, title, figure))
    text = "A curve crosses the dotted line at its equal error rate."
    return Block("ROC and DET curves", text, pictures, files=results.files("roc"))


def _cue_title(name: str) -> str:
    cue, bracket, values = name.partition("[")
    return f"{CUE_TITLES[cue]} {bracket}{values}".strip()


def _features(results: Results) -> list[Block]:
    if not len(table := results.undegraded("features")):
        return []
    wide = table.groupby(["feature", "snr"])["eer"].mean().unstack().loc[table["feature"].unique()]
    wide = wide.rename(
        index=_cue_title, columns=lambda snr: "clean" if np.isinf(snr) else plots.tick_text(snr)
    )
    figure = plots.heat_map(wide, results.label, x="SNR (dB)" if results.noises else "")
    picture = results.picture("features", "One SVM for each feature", figure)
    return [Block("Single features", "Chance is 50%.", [picture], files=results.files("features"))]


def _agreement(results: Results, settings: ProminenceSettings) -> list[Block]:
    if not len(kappa := results.tables["kappa"]):
        return []
    annotators = "simulated annotators" if settings.corpus == DEMO else "annotators"
    figure = plots.agreement(kappa, settings.min_kappa)
    picture = results.picture("kappa", f"Agreement between {annotators}", figure)
    text = "Speakers to the left of the dotted line are left out."
    return [Block("The labels", text, [picture], files=results.files("kappa"))]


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
    table, sentences = results.method_table, []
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
            "out-of-sample scores with those of the utterance's other words."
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
    if results.noises:
        sentences.append("The word boundaries were those of the clean speech.")
    return sentences


def chapter(results: Results) -> StudyText:
    settings = results.settings
    assert isinstance(settings, ProminenceSettings)
    blocks = [
        *snr_blocks(results, GROUPS),
        _detection_table(results),
        *degradation_blocks(results, GROUPS),
        *([condition_table(results, "EER by SNR", "eers")] if results.conditions > 1 else []),
        *sweep_blocks(results),
        *comparison_blocks(results),
        _curves(results),
        *_features(results),
        *speaker_blocks(results, GROUPS),
        *_agreement(results, settings),
    ]
    items = counted(results.rates["words"].iloc[0], "word")
    splits = _random_splits(results, settings)
    methods = _methods(results.tested, settings)
    return StudyText(blocks, items, splits, methods, _terms(results.tested))
