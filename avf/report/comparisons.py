"""The blocks that set methods against each other, on the same items and noise."""

from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from avf.report import plots
from avf.report.blocks import by_condition, upright
from avf.report.page import Block, Pairs, Picture
from avf.report.results import Results, estimate
from avf.report.style import LINES_PER_FIGURE
from avf.report.table import Estimate, Table, number

REDUCTION_COLUMNS = ["Reduction (%)", "Clear"]
WHAT_IS_CLEAR = "A reduction is relative, and clear if its 95% interval leaves out zero."


def reduction_cells(row: Any) -> tuple[Estimate, str]:
    reduction = estimate(row, "reduction")
    return reduction, "yes" if reduction.leaves_out_zero else "no"


def relation(results: Results, method: str, baseline: str) -> str:
    """Such as "38% lower (95% interval 25 to 48%), a clear difference"."""
    reduction, side = estimate(results.reduction(method, baseline), "reduction", 0), "lower"
    if np.isnan(reduction.value):
        return "no lower, as that has no error at all"
    if reduction.value < 0:
        reduction, side = Estimate(-reduction.value, -reduction.high, -reduction.low, 0), "higher"
    verdict = "a clear difference" if reduction.leaves_out_zero else "which could be chance"
    return f"{number(reduction.value, 0)}% {side} (95% interval {reduction.interval}%), {verdict}"


def _gain_text(gain: float, at_least: bool) -> str:
    if np.isnan(gain):
        return "none"
    return f"≥ {number(gain)}" if at_least else number(gain)


def _gains_in_snr(results: Results) -> Table:
    gains = results.undegraded("snr_gain")
    cells = list(map(_gain_text, gains["gain_db"], gains["at_least"]))
    wide = gains.assign(cell=cells).pivot(index="method", columns="noise", values="cell")
    wide = wide.loc[[name for name in results.audio_forms if name in wide.index]]
    wide = wide.rename(columns=lambda noise: f"{results.noise_title(noise)} (dB)")
    wide.insert(0, "Against", wide.index.map(results.audio_forms).map(results.title))
    wide.insert(0, "Method", wide.index.map(results.title))
    caption = (
        "Gain in SNR over audio alone: how much more SNR each method's audio-only form needs to do "
        f"as well as the method does at {plots.tick_text(gains['snr'].iloc[0])} dB. ≥ means that "
        "it does not within the SNRs tested, and “none” that it does better at that SNR already."
    )
    return results.table("snr gain", caption, wide, text=2)


def _gain_pictures(results: Results) -> list[Picture]:
    gains, pictures = results.undegraded("video_gain"), []
    names = [name for name in results.ranked["method"] if name in results.audio_forms]
    # Each line has a baseline of its own, so that the figure does not say one thing six times.
    by_form = {results.audio_forms[name]: name for name in reversed(names)}
    looks = {name: results.looks[name] for name in names if name in by_form.values()}
    looks = dict(list(looks.items())[:LINES_PER_FIGURE])
    for noise in results.noises if looks else ():
        rows, axis = gains[gains["noise"].isin([noise, "clean"])], results.snr_axis(noise)
        labels = axis, f"Reduction of the {results.measure} by video (%)"
        figure = plots.against_snr(rows, "reduction", labels, looks)
        title = f"Gain over the audio-only form: {results.noise_title(noise)}"
        pictures.append(results.picture(f"video gain {noise}", title, figure))
    return pictures


def video_blocks(results: Results) -> list[Block]:
    if not results.audio_forms:
        return []
    rows = []
    for method, form in results.audio_forms.items():
        paired = results.reduction(method, form)
        rates = (results.mean(name) for name in (method, form))
        rows.append((results.title(method), results.title(form), *rates, *reduction_cells(paired)))
    columns = ["Method", "Against", "With video (%)", "Without (%)", *REDUCTION_COLUMNS]
    caption = (
        f"The {results.overall} of each fused method, against that of its own audio-only form, "
        f"which hears the same training speech. {WHAT_IS_CLEAR}"
    )
    table = results.table("video gain", caption, pd.DataFrame(rows, columns=columns), text=2)
    block = Block("What video adds", tables=[table], files=results.files("video_gain", "snr_gain"))
    if results.undegraded("snr_gain")["method"].isin(results.audio_forms).any():
        block.tables.append(_gains_in_snr(results))
    if results.conditions == 1:
        return [block]
    caption = (
        f"By how many percent each fused method's {results.measure} lies below that of its own "
        "audio-only form, with 95% intervals. A dash means that audio alone makes no error."
    )
    gains = results.tables["video_gain"]
    cells = by_condition(results, gains[gains["method"].isin(results.audio_forms)], "reduction", 0)
    each = Block("What video adds in each condition", "", _gain_pictures(results))
    each.tables = [upright(results.table("video gain by condition", caption, cells))]
    each.folded = len(results.noises) > 1 or len(cells) > 10
    return [block, each]


def _against_the_best(results: Results) -> Block:
    best, rows = results.best, []
    for baseline in results.ranked["method"][1:]:
        paired = reduction_cells(results.reduction(best, baseline))
        rows.append((results.title(baseline), results.mean(baseline), *paired))
    cells = pd.DataFrame(
        rows, columns=["Against", f"Its {results.overall} (%)", *REDUCTION_COLUMNS]
    )
    caption = (
        f"By how much {results.title(best)}, with {number(results.mean(best).value)}%, lowers each "
        f"other method's {results.overall}. {WHAT_IS_CLEAR}"
    )
    title = "The best shown against the rest" if results.whole else "The best against the rest"
    text = "There is no correction for making many comparisons."
    table = results.table("comparisons", caption, cells)
    return Block(title, text, [], [table], results.files("comparisons"))


def _unranked(results: Results, conditions: int) -> Block:
    """The methods that were tested in the first so many `conditions` alone."""
    baseline = min(results.complete, key=lambda name: results.mean(name, conditions).value)
    rows = []
    for name in (entry.name for entry in results.entries if entry.conditions == conditions):
        paired = reduction_cells(results.reduction(name, baseline))
        rows.append((results.title(name), results.mean(name), *paired))
    cells = pd.DataFrame(rows, columns=["Method", results.label, *REDUCTION_COLUMNS])
    name, where, lack = "undegraded", "under no degradation", "cannot be degraded"
    if conditions == 1:
        name, where, lack = "clean only", "on clean speech", "cannot hear noise or be degraded"
    text = f"These methods use stored features, which {lack}, so they have no overall mean or rank."
    caption = (
        f"Each method against {results.title(baseline)}, the best of the others {where} "
        f"({number(results.mean(baseline, conditions).value)}%). {WHAT_IS_CLEAR}"
    )
    return Block(f"Tested {where} only", text, tables=[results.table(name, caption, cells)])


def _verdict(results: Results, method: str, baseline: str) -> str:
    count = results.reduction(method, baseline).conditions
    rate = f"Over {count} conditions, the mean" if count > 1 else "On clean speech, the"
    return (
        f"{rate} {results.measure} of {results.title(method)}, against that of "
        f"{results.title(baseline)}, is {relation(results, method, baseline)}."
    )


def _any_two(results: Results) -> Block:
    names, rates = list(results.looks), results.all_rates.groupby("method")
    by_pair, differences = results.tables["differences"].groupby(["method", "baseline"]), {}
    for (i, method), (j, baseline) in combinations(enumerate(names), 2):
        rows = by_pair.get_group((method, baseline))[["difference", "ci_low", "ci_high"]]
        differences[f"{i} {j}"] = [
            [*(None if np.isnan(x) else round(x, 1) for x in row), Estimate(*row).leaves_out_zero]
            for row in rows.to_numpy().tolist()
        ]
    others = [*results.ranked["method"][1:], *results.unranked]
    pairs = Pairs(
        titles=list(map(results.title, names)),
        chosen=(names.index(results.best), names.index(others[0])),
        conditions=results.condition_titles(rates.get_group(results.best)),
        rates=[list(map(number, rates.get_group(name)[results.value])) for name in names],
        differences=differences,
        verdicts={
            f"{i} {j}": _verdict(results, method, baseline)
            for (i, method), (j, baseline) in permutations(enumerate(names), 2)
        },
    )
    text = "A negative difference favours the first. It is clear if its interval leaves out zero."
    return Block("Compare any two methods", text, files=results.files("differences"), pairs=pairs)


def comparison_blocks(results: Results) -> list[Block]:
    blocks = video_blocks(results)
    if len(results.ranked) > 1:
        blocks.append(_against_the_best(results))
    for conditions in sorted({entry.conditions for entry in results.entries})[:-1]:
        blocks.append(_unranked(results, conditions))
    if len(results.entries) > 1:
        blocks.append(_any_two(results))
    return blocks
