"""The blocks that every study's chapter has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from avf.conditions import Condition
from avf.parts import MODALITIES, OwnParts
from avf.report import plots
from avf.report.page import Block, Picture, number
from avf.report.results import Results, span
from avf.report.style import LINES_PER_FIGURE, grouped

REDUCTION_COLUMNS = ["Reduction (%)", "95% interval", "Clear"]


def reduction_cells(row: Any) -> tuple[float, str, str]:
    is_clear = row.ci_low > 0 or row.ci_high < 0
    return row.reduction, span(row), "yes" if is_clear else "no"


def _snr_pictures(results: Results, group: str, methods: list[str]) -> list[Picture]:
    rates, pictures = results.rates, []
    looks = {name: results.looks[name] for name in methods}
    top = rates.loc[rates["method"].isin(methods), "ci_high"].max()
    for noise in results.noises:
        rows = rates[rates["noise"].isin([noise, "clean"])]
        title = f"{group}: {results.noise_title(noise)}"
        figure = plots.against_snr(title, rows, results.value, results.label, looks)
        figure.axes[0].set_ylim(0, max(1, 1.03 * top))  # one scale for all noises
        pictures.append(results.picture(f"snr {group} {noise}", figure))
    return pictures


def method_groups(
    results: Results, groups: Mapping[str, Sequence[str]], names: list[str]
) -> dict[str, list[str]]:
    """The `names` by figure. The first has the best, the user's own, and then its members."""
    first, members = next(iter(groups.items()))
    built_in = results.study.methods(OwnParts(), MODALITIES)
    users = list(dict.fromkeys(e.method for e in results.entries if e.method not in built_in))
    wanted = [
        results.best,
        *results.names_of(users)[: LINES_PER_FIGURE // 2],
        *results.names_of(members),
    ]
    overview = list(dict.fromkeys(name for name in wanted if name in names))[:LINES_PER_FIGURE]
    named = {title: results.names_of(methods) for title, methods in groups.items()}
    return grouped(names, named | {first: [name for name in names if name in overview]})


def snr_blocks(results: Results, groups: Mapping[str, Sequence[str]]) -> list[Block]:
    """The first group of methods in the open; with several noises the others are folded away."""
    if not results.noises:
        return []
    in_noise = [name for name in results.looks if name not in results.clean_only]
    blocks = [Block(f"{results.heading} against SNR", "Lower is better. Bars are 95% intervals.")]
    for group, methods in method_groups(results, groups, in_noise).items():
        pictures = _snr_pictures(results, group, methods)
        if not blocks[0].pictures or len(results.noises) == 1:
            blocks[0].pictures += pictures
        else:
            blocks.append(Block(f"{group} against SNR", "", pictures, folded=True))
    return blocks


def _snr_cell(snr: float) -> float | None:
    if np.isinf(snr):
        return None
    return snr if snr % 1 else int(snr)


def condition_table(results: Results, title: str, name: str) -> Block:
    """Every method in every condition."""
    rates, methods, index = results.all_rates, list(results.looks), list(Condition._fields)
    wide = rates.pivot(index=index, columns="method", values=results.value)[methods]
    wide = wide.loc[list(dict.fromkeys(rates[index].itertuples(index=False, name=None)))]
    noises, snrs, degradations = zip(*wide.index, strict=True)
    keys = pd.DataFrame({"Degradation": degradations} if results.degradations else {})
    keys["Noise"] = list(map(results.noise_title, noises))
    keys["SNR (dB)"] = pd.Series(list(map(_snr_cell, snrs)), dtype=object)
    figures = wide.reset_index(drop=True).rename(columns=results.title)
    if len(figures) > 1:
        keys.loc[len(keys)] = ["Mean", *[""] * (keys.shape[1] - 2), None]
        means = results.tables["means"].set_index("method")["mean"]
        figures.loc[len(figures)] = means.rename(index=results.title)
    best = figures.eq(figures.min(axis=1), axis=0) & (len(methods) > 1)
    table = results.table(name, pd.concat([keys, figures], axis=1), best, keys.shape[1] - 1)
    text = "In percent. Each row's lowest is in bold." if len(methods) > 1 else "In percent."
    return Block(title, text, tables=[table])


def _paired(results: Results) -> Block:
    best, measure = results.best, results.measure
    rows = [
        (results.title(baseline), mean, *reduction_cells(results.reduction(best, baseline)))
        for baseline, mean in results.ranked[["method", "mean"]].to_numpy()[1:]
    ]
    cells = pd.DataFrame(rows, columns=["Against", f"Its mean {measure} (%)", *REDUCTION_COLUMNS])
    text = (
        f"By how much {results.title(best)} lowers each other method's mean {measure}, on the "
        "same items and noise. A difference is clear if its interval leaves out zero; there is "
        "no correction for making many comparisons. comparisons.csv has every pair."
    )
    return Block("Paired comparisons", text, tables=[results.table("comparisons", cells)])


def _unranked(results: Results, conditions: int) -> Block:
    """The methods that were tested in the first so many `conditions` alone."""
    tested = results.all_rates.groupby("method").head(conditions)
    means = tested.groupby("method")[results.value].mean()
    baseline = means[results.complete].idxmin()
    rows = [
        (
            results.title(e.name),
            means[e.name],
            *reduction_cells(results.reduction(e.name, baseline)),
        )
        for e in results.entries
        if e.conditions == conditions
    ]
    cells = pd.DataFrame(rows, columns=["Method", results.label, *REDUCTION_COLUMNS])
    name, where, lack = "undegraded", "under no degradation", "cannot be degraded"
    if conditions == 1:
        name, where, lack = "clean only", "on clean speech", "cannot hear noise or be degraded"
    text = (
        f"These methods use stored features, which {lack}, so they have no overall "
        f"mean and no rank. Each is set against {results.title(baseline)}, the best of the others "
        f"{where} ({number(means[baseline])}%)."
    )
    return Block(f"Tested {where} only", text, tables=[results.table(name, cells)])


def _gain_text(gain: float, at_least: bool) -> str:
    if np.isnan(gain):
        return "none"
    return f"≥ {number(gain)}" if at_least else number(gain)


def _gains(results: Results) -> Block:
    gains = results.undegraded("snr_gain")
    cells = list(map(_gain_text, gains["gain_db"], gains["at_least"]))
    wide = gains.assign(cell=cells).pivot(index="method", columns="noise", values="cell")
    wide = wide.loc[[name for name in results.looks if name in wide.index]]
    wide = wide.rename(columns="{} (dB)".format)
    wide.insert(0, "Method", wide.index.map(results.title))
    baseline, snr = results.title(gains["baseline"].iloc[0]), number(gains["snr"].iloc[0], 0)
    text = (
        f"How much more SNR {baseline} needs to match each method at {snr} dB. "
        "≥ means that it does not within the SNRs tested."
    )
    return Block("Gain in SNR over audio alone", text, tables=[results.table("snr gain", wide)])


def comparison_blocks(results: Results) -> list[Block]:
    blocks = []
    if len(results.ranked) > 1:
        blocks.append(_paired(results))
    for conditions in sorted({entry.conditions for entry in results.entries})[:-1]:
        blocks.append(_unranked(results, conditions))
    if len(results.undegraded("snr_gain")):
        blocks.append(_gains(results))
    return blocks


def speaker_picture(results: Results) -> Picture:
    means = results.tables["speakers"].groupby(["speaker", "method"])[results.value].mean()
    table = means.unstack()[results.complete].rename(columns=results.title)
    if len(table) <= 8 and len(table) < len(results.complete):
        table = table.T
    figure = plots.heat_map("Each speaker, mean over conditions", table, results.label)
    return results.picture("speakers", figure)
