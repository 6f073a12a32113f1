"""The report's chapter on word recognition."""

import numpy as np
import pandas as pd

from avf.config import RecognitionSettings
from avf.report import plots
from avf.report.blocks import comparison_blocks, snr_blocks, speaker_picture
from avf.report.page import Block
from avf.report.prose import counted
from avf.report.results import Results, StudyText

GROUPS = {
    "Overview": ("audio", "video", "ei", "li", "two_level", "robust"),
    "Feature fusion": ("ei", "ei_mllt", "cca_delay", "cca_window"),
}


def _snr_cell(snr: float) -> float | None:
    if np.isinf(snr):
        return None
    return snr if snr % 1 else int(snr)


def _error_table(results: Results) -> Block:
    rates, methods = results.rates, list(results.looks)
    wide = rates.pivot(index=["noise", "snr"], columns="method", values="error")[methods]
    wide = wide.loc[list(dict.fromkeys(zip(rates["noise"], rates["snr"], strict=True)))]
    keys = pd.DataFrame({"Noise": [results.noise_title(noise) for noise, _ in wide.index]})
    keys["SNR (dB)"] = pd.Series([_snr_cell(snr) for _, snr in wide.index], dtype=object)
    errors = wide.reset_index(drop=True).rename(columns=results.title)
    if results.noises:
        keys.loc[len(keys)] = ["Mean", None]
        errors.loc[len(errors)] = errors.mean(skipna=False)
    best = errors.eq(errors.min(axis=1), axis=0) & (len(methods) > 1)
    table = results.table("errors", pd.concat([keys, errors], axis=1), best)
    text = "In percent. Each row's lowest is in bold." if len(methods) > 1 else "In percent."
    return Block("Error rates", text, tables=[table])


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
    table, words, pictures = results.tables["confusions"], results.overview.vocabulary, []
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


def _methods(results: Results, settings: RecognitionSettings) -> list[str]:
    methods = set(results.looks)
    papers = methods - {"robust", *settings.features}
    table, sentences = settings.method_table(), []
    sees = any("video" in table[name].needs for name in methods)
    if papers - {"video"}:
        sentences.append(
            f"Acoustic features were {settings.cepstra} MFCCs and their deltas (25 ms every 10 ms, "
            "mean subtracted)."
        )
    if papers - {"audio"} and sees:
        sentences.append(
            f"Visual features were {settings.lip_components} principal components of the lip image "
            "and their deltas, interpolated to 100 Hz."
        )
    if methods - {"robust"}:
        sentences.append(
            "Words were modelled by left-to-right HMMs with "
            f"{counted(settings.mixtures, 'diagonal Gaussian')} a state, trained on clean speech."
        )
    if methods & {"cca_window", "two_level"}:
        taus = ", ".join(map(str, settings.tau))
        taus = f"chosen from {taus}" if len(settings.tau) > 1 else f"= {taus}"
        sentences.append(f"Windowed CCA (τ {taus} frames) was followed by MLLT.")
    if methods & {"li", "two_level"}:
        sentences.append(
            "Decision fusion weighted two streams per token with a network trained on clean "
            "speech and white noise at 20, 10 and 0 dB (after Lee and Ebrahimi)."
        )
    if "robust" in methods:
        sentences.append(
            "The robust method fused GMM and neural-network streams by their reliabilities; it "
            "was trained with made-up variation of the training tokens and never heard the test "
            "noises."
        )
    return sentences


def chapter(results: Results) -> StudyText:
    assert isinstance(results.settings, RecognitionSettings)
    blocks = [
        *snr_blocks(results, GROUPS),
        _error_table(results),
        *comparison_blocks(results),
        *_tuning(results),
        _confusions(results),
        Block("Errors per speaker", "", [speaker_picture(results)]),
    ]
    tokens = counted(results.rates["tokens"].iloc[0], "token")
    items = f"{tokens} of {len(results.overview.vocabulary)} words"
    return StudyText(blocks, items, None, _methods(results, results.settings))
