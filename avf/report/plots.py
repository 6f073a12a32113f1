"""The kinds of figure. Each is one panel, so that a narrow page can stack them."""

import re
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from avf.clip import Timed
from avf.corpus.words import Word
from avf.report.style import Look

WIDTH = 5.0
Looks = Mapping[str, Look]


def shortened(text: str, most: int = 28) -> str:
    """The values of a sweep, in brackets, stay: they tell a method's lines apart."""
    name, bracket, values = text.partition(" [")
    if bracket:
        return f"{shortened(name, most)} [{re.sub(r'[a-z0-9_.]+[.](?=[a-z]+=)', '', values)}"
    return text if len(text) <= most else text[: most - 1] + "…"


def _panel(x: str, y: str, height: float = 3.5, width: float = WIDTH) -> tuple[Figure, Axes]:
    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=x, ylabel=y)
    return figure, axes


def _legend(figure: Figure, handles: Sequence[Any], looks: Looks) -> None:
    titles = [shortened(look.title) for look in looks.values()]
    columns = 2 if max(map(len, titles)) <= 32 else 1
    figure.set_figheight(figure.get_figheight() + 0.09 * len(titles) * (2 - columns))
    figure.legend(handles, titles, loc="outside lower center", ncols=columns)


def _marks(look: Look) -> dict[str, Any]:
    return {
        "color": look.colour,
        "marker": look.marker,
        "markersize": 8 if look.marker == "*" else 5,
    }


def _reach(rows: pd.DataFrame, value: str) -> np.ndarray:
    return np.nan_to_num([rows[value] - rows["ci_low"], rows["ci_high"] - rows[value]]).clip(0)


def ranking(table: pd.DataFrame, value: str, label: str, looks: Looks) -> Figure:
    """One row per method, in the table's order, with its interval."""
    names = [shortened(looks[name].title) for name in table["method"]]
    width = WIDTH + 0.06 * max(max(map(len, names)) - 32, 0)
    figure, axes = _panel(label, "", 0.9 + 0.25 * len(table), width)
    for y, (name, row) in enumerate(table.groupby("method", sort=False)):
        axes.errorbar(
            row[value], y, xerr=_reach(row, value), clip_on=False, **_marks(looks[str(name)])
        )
        axes.text(
            1.03, y, f"{row[value].iloc[0]:.1f}", transform=axes.get_yaxis_transform(), va="center"
        )
    axes.set_yticks(range(len(table)), names)
    axes.set(ylim=(len(table) - 0.4, -0.6), xlim=(0, max(axes.get_xlim()[1], 1)))
    axes.grid(axis="x")
    return figure


def against(
    table: pd.DataFrame,
    value: str,
    labels: tuple[str, str],
    looks: Looks,
    ticks: Mapping[float, str],
    bounds: Sequence[str] = ("ci_low", "ci_high"),
) -> Figure:
    """`value` against the column `x`, a line for each method. An infinite x stands apart."""
    figure, axes = _panel(*labels)
    xs = sorted(set(table["x"]) - {np.inf})
    step = (xs[-1] - xs[0]) / min(len(xs) - 1, 6) if len(xs) > 1 else 5
    apart, handles = xs[-1] + step, []
    for name, look in looks.items():
        rows = table[table["method"] == name].sort_values("x")
        x, joined = rows["x"].replace(np.inf, apart), np.isfinite(rows["x"])
        low, high = (rows[bound] for bound in bounds)
        # The bars of all methods stand at one x, so their ends tell them apart.
        axes.vlines(x, low, high, color=look.colour, linewidth=0.8, alpha=0.35)
        axes.plot([*x, *x], [*low, *high], "_", color=look.colour, markersize=7, alpha=0.7)
        if not joined.all():
            axes.plot(x[~joined], rows[value][~joined], clip_on=False, **_marks(look))
        line = x[joined], rows[value][joined]
        handles += axes.plot(*line, linewidth=1.4, clip_on=False, **_marks(look))
    shown = [*xs[:: len(xs) // 10 + 1], *({np.inf} & ticks.keys())]
    axes.set_xticks([min(x, apart) for x in shown], [shortened(ticks[x], 16) for x in shown])
    axes.set_xlim(xs[0] - 0.35 * step, min(max(ticks), apart) + 0.35 * step)
    drawn = table[table["method"].isin(looks)]
    # A reduction's interval can reach far below anything of interest.
    bottom = np.nanmin([0, 1.1 * drawn[value].min(), drawn[bounds[0]].clip(lower=-25).min()])
    axes.set_ylim(bottom, np.nanmax([1, 1.04 * drawn[bounds[1]].max()]))
    axes.grid(axis="y")
    _legend(figure, handles, looks)
    return figure


def tick_text(value: float) -> str:
    return f"{value:g}".replace("-", "−")


def against_snr(
    table: pd.DataFrame,
    value: str,
    labels: tuple[str, str],
    looks: Looks,
    bounds: Sequence[str] = ("ci_low", "ci_high"),
) -> Figure:
    """`table` has one noise and clean speech, which stands apart on the right."""
    ticks = {snr: tick_text(snr) for snr in table["snr"]} | {np.inf: "clean"}
    rows = table.assign(x=table["snr"])
    return against(rows, value, labels, looks, ticks, bounds)


def against_tau(table: pd.DataFrame, look: Look) -> Figure:
    figure, axes = _panel("τ (frames on either side)", "Error on clean speech (%)")
    axes.errorbar(
        table["tau"], table["error"], _reach(table, "error"), clip_on=False, **_marks(look)
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")
    return figure


def curves(table: pd.DataFrame, looks: Looks, *, det: bool) -> Figure:
    """ROC curves or, on normal deviate scales, DET curves."""
    figure, axes = _panel("False alarms (%)", "Misses (%)" if det else "Hits (%)", 4.4)
    deviate = np.vectorize(lambda rate: NormalDist().inv_cdf(min(max(rate / 100, 1e-5), 1 - 1e-5)))
    handles = []
    for name, look in looks.items():
        rows = table[table["method"] == name]
        points = (
            (deviate(rows["false_alarm"]), deviate(100 - rows["hit"]))
            if det
            else (rows["false_alarm"], rows["hit"])
        )
        handles += axes.plot(*points, markevery=0.2, linewidth=1.3, **_marks(look))
    if det:
        ticks = [0.5, 2, 5, 10, 20, 40, 60, 80]
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(deviate(ticks), [f"{tick:g}" for tick in ticks])
    limits = tuple(deviate([0.3, 85])) if det else (-1, 101)
    axes.plot(limits, limits if det else limits[::-1], ":", color="#999999", linewidth=0.8)
    axes.set(xlim=limits, ylim=limits)
    axes.grid()
    _legend(figure, handles, looks)
    return figure


def heat_map(table: pd.DataFrame, scale: str, *, x: str = "", y: str = "") -> Figure:
    rows, columns = table.shape
    longest = max(len(shortened(str(name))) for name in table.columns)
    height = 1.1 + 0.065 * longest + max(min(rows, 120) * (0.15 if rows > 20 else 0.22), 0.8)
    figure, axes = _panel(x, y, height, max(WIDTH, 1.5 + 0.14 * min(columns, 120)))
    top = max(np.nan_to_num(table.to_numpy(float)).max(), 1)
    image = axes.imshow(
        table.to_numpy(float), cmap="Blues", vmin=0, vmax=top, aspect="auto", interpolation="none"
    )
    for axis, names in ((axes.xaxis, table.columns), (axes.yaxis, table.index)):
        shown = range(0, len(names), len(names) // 121 + 1)
        axis.set_ticks(shown, [shortened(str(names[i])) for i in shown], fontsize=8)
    axes.tick_params(length=0)
    axes.tick_params("x", labelrotation=90 if longest * columns > 40 else 0)
    axes.spines[:].set_visible(False)
    if columns <= 16 and table.size <= 300:
        for (row, column), value in np.ndenumerate(table.to_numpy(float)):
            if value > 0.5 or (rows != columns and value >= 0):
                colour = "white" if value > 0.6 * top else "#222222"
                axes.text(
                    column, row, f"{value:.0f}", ha="center", va="center", fontsize=7, color=colour
                )
    figure.colorbar(image, label=scale, shrink=min(1, 3 / height), aspect=25)
    return figure


def agreement(table: pd.DataFrame, least: float) -> Figure:
    figure, axes = _panel("Fleiss' κ", "", 1.3 + 0.2 * len(table))
    colours = ["#0072B2" if kept else "#BBBBBB" for kept in table["kept"]]
    bars = axes.barh(range(len(table)), table["kappa"].fillna(0), color=colours)
    texts = ["undefined" if np.isnan(k) else f"{k:.2f}" for k in table["kappa"]]
    endings = ["" if kept else ", left out" for kept in table["kept"]]
    axes.bar_label(bars, [text + end for text, end in zip(texts, endings, strict=True)], padding=3)
    axes.axvline(least, color="#555555", linestyle=":", zorder=0)
    axes.set_yticks(range(len(table)), [shortened(name) for name in table["speaker"]])
    axes.set(xlim=(min(0, table["kappa"].fillna(0).min() * 4), 1.15), ylim=(len(table) - 0.4, -0.6))
    return figure


def contours(lines: Mapping[str, Timed], words: Sequence[Word]) -> Figure:
    figure = Figure((WIDTH, 1.1 + 0.95 * len(lines)), layout="constrained")
    panels = figure.subplots(len(lines), sharex=True, squeeze=False)[:, 0]
    for axes, (label, line) in zip(panels, lines.items(), strict=True):
        axes.plot(*line, color="#0072B2", linewidth=1.2)
        axes.set_ylabel(label, fontsize=8)
        for edge in {time for word in words for time in (word.start, word.end)}:
            axes.axvline(edge, color="#999999", linewidth=0.6)
    top = panels[0].secondary_xaxis("top")
    top.set_xticks(
        [(w.start + w.end) / 2 for w in words],
        [shortened(w.text, 12) for w in words],
        rotation=50 if len(words) > 1 else 0,
    )
    panels[-1].set_xlabel("Time (s)")
    return figure
