"""The blocks that every study's chapter has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from avf.report import plots
from avf.report.page import Block, Picture, number
from avf.report.results import Results, span
from avf.report.style import LINES_PER_FIGURE, grouped

REDUCTION_COLUMNS = ["Reduction (%)", "95% interval", "Clear"]


def _reduction_cells(row: Any) -> tuple[float, str, str]:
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


def snr_blocks(results: Results, groups: Mapping[str, Sequence[str]]) -> list[Block]:
    """The first group of methods in the open; with several noises the others are folded away."""
    if not results.noises:
        return []
    first, members = next(iter(groups.items()))
    shown = [name for name in members if name in results.complete and name != results.best]
    overview = {*shown[: LINES_PER_FIGURE - 1], results.best}
    groups = {**groups, first: [name for name in results.looks if name in overview]}
    heading = f"{results.measure[0].upper()}{results.measure[1:]} against SNR"
    blocks = [Block(heading, "Lower is better. Bars are 95% intervals.")]
    for group, methods in grouped(results.complete, groups).items():
        pictures = _snr_pictures(results, group, methods)
        if not blocks[0].pictures or len(results.noises) == 1:
            blocks[0].pictures += pictures
        else:
            blocks.append(Block(f"{group} against SNR", "", pictures, folded=True))
    return blocks


def _paired(results: Results) -> Block:
    best, measure = results.best, results.measure
    rows = [
        (results.title(baseline), mean, *_reduction_cells(results.reduction(best, baseline)))
        for baseline, mean in results.ranked[["method", "mean"]].to_numpy()[1:]
    ]
    cells = pd.DataFrame(rows, columns=["Against", f"Its mean {measure} (%)", *REDUCTION_COLUMNS])
    text = (
        f"By how much {results.title(best)} lowers each other method's mean {measure}, on the "
        "same items and noise. A difference is clear if its interval leaves out zero; there is "
        "no correction for making many comparisons. comparisons.csv has every pair."
    )
    return Block("Paired comparisons", text, tables=[results.table("comparisons", cells)])


def _clean_only(results: Results) -> Block:
    clean = results.rates[np.isinf(results.rates["snr"])].set_index("method")[results.value]
    baseline = clean[results.complete].idxmin()
    rows = [
        (results.title(name), clean[name], *_reduction_cells(results.reduction(name, baseline)))
        for name in results.clean_only
    ]
    cells = pd.DataFrame(rows, columns=["Method", results.label, *REDUCTION_COLUMNS])
    text = (
        "These methods use stored features, which cannot hear the noise, so they have no "
        f"mean and no rank. Each is set against {results.title(baseline)}, the best of the others "
        f"on clean speech ({number(clean[baseline])}%)."
    )
    return Block("Tested on clean speech only", text, tables=[results.table("clean only", cells)])


def _gain_text(gain: float, at_least: bool) -> str:
    if np.isnan(gain):
        return "none"
    return f"≥ {number(gain)}" if at_least else number(gain)


def _gains(results: Results) -> Block:
    gains = results.tables["snr_gain"]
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
    if results.clean_only:
        blocks.append(_clean_only(results))
    if len(results.tables["snr_gain"]):
        blocks.append(_gains(results))
    return blocks


def speaker_picture(results: Results) -> Picture:
    means = results.tables["speakers"].groupby(["speaker", "method"])[results.value].mean()
    table = means.unstack()[results.complete].rename(columns=results.title)
    if len(table) <= 8 and len(table) < len(results.complete):
        table = table.T
    figure = plots.heat_map("Each speaker, mean over conditions", table, results.label)
    return results.picture("speakers", figure)
