"""The report's chapter on word prominence."""

import numpy as np
import pandas as pd

from avf.prominence.methods import CUE_TITLES
from avf.report import plots
from avf.report.page import Block, number
from avf.report.results import Results, condition_name, span
from avf.report.style import grouped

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
    best = figures.apply(lambda own: own == (own.max() if "AUC" in own.name else own.min()))
    cells = figures.apply(
        lambda own: (
            own.map(lambda auc: number(auc, 3), na_action="ignore") if "AUC" in own.name else own
        )
    )
    cells.insert(0, "Method", cells.index.map(results.title))
    cells.insert(3, "95% interval", [span(row) for row in clean.itertuples()])
    text = (
        "FF is feature fusion, DF decision fusion, FLDF feature-level decision fusion, and AV "
        "audio-visual."
        + " The noisy columns are means that leave out clean speech."
        * bool(results.noises)
    )
    return Block("Detection", text, tables=[results.table("detection", cells, best)])


def _curves(results: Results) -> Block:
    table, pictures = results.tables["roc"], []
    looks = {
        name: results.looks[name] for name in next(iter(grouped(results.complete, GROUPS).values()))
    }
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


def _features(results: Results) -> list[Block]:
    if not len(table := results.tables["features"]):
        return []
    wide = table.groupby(["feature", "snr"])["eer"].mean().unstack().loc[table["feature"].unique()]
    wide = wide.rename(
        index=CUE_TITLES, columns=lambda snr: "clean" if np.isinf(snr) else f"{snr:g}"
    )
    figure = plots.heat_map("One SVM for each feature", wide, results.label, x="SNR (dB)")
    return [Block("Single features", "Chance is 50%.", [results.picture("features", figure)])]


def prominence_blocks(results: Results) -> list[Block]:
    speakers = Block("Each speaker", "", [results.speaker_picture()])
    if len(kappa := results.tables["kappa"]):
        title = (
            "Agreement between "
            + "simulated " * (results.settings["corpus"] == "demo")
            + "annotators"
        )
        figure = plots.agreement(title, kappa, results.settings["min_kappa"])
        speakers.pictures.append(results.picture("kappa", figure))
    return [
        *results.snr_blocks(GROUPS),
        _detection_table(results),
        *results.comparison_blocks(),
        _curves(results),
        *_features(results),
        speakers,
    ]
