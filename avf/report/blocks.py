"""The blocks that every study's chapter has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from avf.parts import MODALITIES, OwnParts
from avf.report import plots
from avf.report.page import Block, Picture
from avf.report.results import Results, estimate
from avf.report.style import LINES_PER_FIGURE, grouped
from avf.report.table import Table

BARS = "Lower is better. Bars are 95% intervals."
MOST_PAIRS = 10
MOST_OPEN_ROWS = 50


def _snr_pictures(results: Results, group: str, methods: list[str]) -> list[Picture]:
    rates, pictures = results.rates, []
    looks = {name: results.looks[name] for name in methods}
    top = rates.loc[rates["method"].isin(methods), "ci_high"].max()
    for noise in results.noises:
        rows = rates[rates["noise"].isin([noise, "clean"])]
        title = f"{group}: {results.noise_title(noise)}"
        labels = results.snr_axis(noise), results.label
        figure = plots.against_snr(rows, results.value, labels, looks)
        figure.axes[0].set_ylim(0, max(1, 1.03 * top))  # one scale for all noises
        pictures.append(results.picture(f"snr {group} {noise}", title, figure))
    return pictures


def method_groups(
    results: Results, groups: Mapping[str, Sequence[str]], names: list[str]
) -> dict[str, list[str]]:
    """The `names` by figure. The first has the two best, the user's own, and then its members."""
    first, members = next(iter(groups.items()))
    built_in = results.study.methods(OwnParts(), MODALITIES)
    users = list(dict.fromkeys(e.method for e in results.entries if e.method not in built_in))
    wanted = [
        *results.ranked["method"][:2],
        results.audio_forms.get(results.best),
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
    blocks = [Block(f"{results.heading} against SNR", BARS)]
    for group, methods in method_groups(results, groups, in_noise).items():
        pictures = _snr_pictures(results, group, methods)
        if not blocks[0].pictures or len(results.noises) == 1:
            blocks[0].pictures += pictures
        else:
            blocks.append(Block(f"{group} against SNR", "", pictures, folded=True))
    return blocks


def overview(results: Results, groups: Mapping[str, Sequence[str]]) -> list[str]:
    """The methods of the first figure."""
    return next(iter(method_groups(results, groups, results.complete).values()))


def by_condition(results: Results, rows: pd.DataFrame, value: str, digits: int = 1) -> pd.DataFrame:
    """A row for each condition, and a column of `Estimate`s for each method."""
    columns = {
        results.title(str(method)): pd.Series(
            [estimate(row, value, digits) for row in its_rows.itertuples()]
        )
        for method, its_rows in rows.groupby("method", sort=False)
    }
    titles = results.condition_titles(
        results.all_rates[results.all_rates["method"] == results.best]
    )
    return pd.DataFrame({"Condition": pd.Series(titles), **columns})


def upright(table: Table) -> Table:
    """A table `by_condition`, turned if it would be wider than long."""
    conditions, (_, *methods) = list(table.cells["Condition"]), table.cells.columns
    if len(methods) <= max(len(conditions), LINES_PER_FIGURE):
        return table
    cells = table.cells.set_index("Condition").T.reset_index(names="Method")
    best = {(methods.index(name), conditions[row]) for row, name in table.best}
    return replace(table, cells=cells, best=best)


def mark_lowest(table: Table) -> None:
    """In each row of `Estimate`s."""
    for number, (_, row) in enumerate(table.cells.iloc[:, table.text_columns :].iterrows()):
        values = {str(name): round(cell.value, 6) for name, cell in row.dropna().items()}
        table.best |= {(number, name) for name in values if values[name] == min(values.values())}


def condition_table(results: Results, title: str, name: str) -> Block:
    """Every method in every condition."""
    cells = by_condition(results, results.all_rates, results.value)
    if len(cells) > 1:
        means = {results.title(method): results.mean(method) for method in results.complete}
        cells.loc[len(cells)] = {"Condition": "Mean", **means}
    table = results.table(name, f"{results.label} of each method, with 95% intervals.", cells)
    if len(results.entries) > 1:
        mark_lowest(table)
        table.caption += " Each condition's lowest is in bold."
    files = results.files(results.study.metric.table, "means")
    return Block(title, tables=[upright(table)], files=files)


def speaker_blocks(results: Results, groups: Mapping[str, Sequence[str]]) -> list[Block]:
    if results.speakers == 1:
        return []
    by_speaker, counted = results.tables["speakers"], results.study.metric.counted
    means = by_speaker.groupby(["speaker", "method"])[results.value].mean().unstack()
    means = means.sort_values(results.best, ascending=False, kind="stable")
    cells = means[overview(results, groups)].rename(columns=results.title)
    cells.insert(0, counted.capitalize(), by_speaker.groupby("speaker")[counted].first())
    caption = (
        f"Each speaker's {results.overall} in percent, sorted by {results.title(results.best)}, "
        "the hardest first."
    )
    table = results.table("speakers", caption, cells.reset_index(names="Speaker"))
    every = means[results.complete].rename(columns=results.title)
    if len(every) <= 8 and len(every) < len(results.complete):
        every = every.T
    title = f"Each speaker's {results.overall}, by every method"
    picture = results.picture("speakers", title, plots.heat_map(every, results.label))
    block = Block("Each speaker", "", [picture], [table], results.files("speakers"))
    block.folded = len(cells) > MOST_OPEN_ROWS
    return [block]


def confused_pairs(results: Results, counts: pd.DataFrame) -> list[Table]:
    """`counts` has the best method's `count` of each `label` and `predicted`, right ones too."""
    shares = 100 * counts["count"] / counts.groupby("label")["count"].transform("sum")
    wrong = counts.assign(share=shares).query("label != predicted and predicted != ''")
    wrong = wrong.sort_values("count", ascending=False, kind="stable").head(MOST_PAIRS)
    cells = wrong[["label", "predicted", "count", "share"]].set_axis(
        ["Spoken", "Recognised", "Times", "Of the spoken word (%)"], axis=1
    )
    over = f", in all {results.conditions} conditions together" if results.conditions > 1 else ""
    caption = f"The pairs that {results.title(results.best)} confuses most{over}."
    return [results.table("confused pairs", caption, cells, text=2)] if len(cells) else []
