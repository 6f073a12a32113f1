"""The report's chapter on word recognition."""

import numpy as np
import pandas as pd

from avf.report import plots
from avf.report.page import Block
from avf.report.results import Results

GROUPS = {
    "Overview": ("audio", "video", "ei", "li", "two_level", "robust"),
    "Feature fusion": ("ei", "ei_mllt", "cca_delay", "cca_window"),
}


def _error_table(results: Results) -> Block:
    rates, methods = results.rates, list(results.looks)
    wide = rates.pivot(index=["noise", "snr"], columns="method", values="error")[methods]
    wide = wide.loc[list(dict.fromkeys(zip(rates["noise"], rates["snr"], strict=True)))]
    snrs = pd.Series([snr for _, snr in wide.index], dtype=object)
    keys = pd.DataFrame({"Noise": [results.noise_title(noise) for noise, _ in wide.index]})
    keys["SNR (dB)"] = pd.Series(
        [None if np.isinf(s) else s if s % 1 else int(s) for s in snrs], dtype=object
    )
    errors = wide.reset_index(drop=True).rename(columns=results.title)
    if results.noises:
        keys.loc[len(keys)], errors.loc[len(errors)] = ["Mean", None], errors.mean(skipna=False)
    best = errors.eq(errors.min(axis=1), axis=0) & (len(methods) > 1)
    table = results.table("errors", pd.concat([keys, errors], axis=1), best)
    return Block(
        "Error rates",
        "In percent." + " Each row's lowest is in bold." * (len(methods) > 1),
        tables=[table],
    )


def _tuning(results: Results) -> list[Block]:
    pictures, texts = [], []
    if len(taus := results.tables["tau"]):
        look = results.looks.get("cca_window") or results.looks["two_level"]
        pictures.append(results.picture("tau", plots.sweep("Windowed CCA against τ", taus, look)))
        chosen = [
            f"τ = {r.tau} in {r.folds_chosen} of them" for r in taus.itertuples() if r.folds_chosen
        ]
        texts.append(
            f"Of {taus['folds_chosen'].sum()} folds, the protocol chose {', '.join(chosen)}."
        )
    weights = results.tables["weights"]
    weights = weights[weights["method"].isin(results.complete)]
    if len(weights) and results.noises:
        bounds = ["quartile_low", "quartile_high"]
        means = weights.groupby(["method", "snr"], as_index=False)[["gamma", *bounds]].mean()
        looks = {name: results.looks[name] for name in means["method"].unique()}
        figure = plots.against_snr(
            "The weight of the audio stream", means, "gamma", "Mean γ", looks, bounds
        )
        pictures.append(results.picture("gamma", figure))
        texts.append(
            "γ should rise with the SNR. It is averaged over noises; bars span the tokens' "
            "quartiles."
        )
    return [Block("What the fusion chose", " ".join(texts), pictures)] if pictures else []


def _confusions(results: Results) -> Block:
    table, words, pictures = results.tables["confusions"], results.facts["vocabulary"], []
    shown = [
        results.best,
        *(name for name in ("two_level", "audio", "video") if name in results.looks),
    ]
    for method in list(dict.fromkeys(shown))[: 4 if len(words) <= 100 else 1]:
        counts = table[table["method"] == method].astype({"label": str, "predicted": str})
        wide = counts.pivot(index="label", columns="predicted", values="count")
        wide = wide.reindex(index=words, columns=words).fillna(0)
        shares = 100 * wide.div(wide.sum(axis=1), axis=0)
        figure = plots.heat_map(
            results.title(method), shares, "% of the word's tokens", x="Recognised", y="Spoken"
        )
        pictures.append(results.picture(f"confusions {method}", figure))
    text = f"Over all conditions; confusions.csv has every method. The words: {', '.join(words)}."
    return Block("Confusions", text, pictures)


def recognition_blocks(results: Results) -> list[Block]:
    return [
        *results.snr_blocks(GROUPS),
        _error_table(results),
        *results.comparison_blocks(),
        *_tuning(results),
        _confusions(results),
        Block("Errors per speaker", "", [results.speaker_picture()]),
    ]
