"""The blocks on degradations and sweeps, for every study's chapter."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from avf.conditions import CLEAN, UNDEGRADED
from avf.config_parts import BUILT_IN_LEVELS
from avf.report import plots
from avf.report.blocks import BARS, method_groups
from avf.report.comparisons import REDUCTION_COLUMNS, WHAT_IS_CLEAR, reduction_cells
from avf.report.page import Block, Picture
from avf.report.results import Results, condition_name
from avf.report.style import LINES_PER_FIGURE
from avf.sweeps import Entry, plainest

MOST_UNEVEN = 10  # gaps between values that differ by more than this factor are drawn alike


def _places(values: Sequence[str]) -> dict[str, float]:
    """On an axis: numbers where they belong, unless they would crowd, and all else evenly."""
    numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)
    gaps = np.diff(numbers)
    if np.isfinite(numbers).all() and (not len(gaps) or gaps.max() <= MOST_UNEVEN * gaps.min()):
        return dict(zip(values, numbers.tolist(), strict=True))
    return {value: float(number) for number, value in enumerate(values)}


def _level_pictures(results: Results, group: str, methods: list[str]) -> Iterator[Picture]:
    """For each degradation: on clean speech, and in the hardest noise."""
    rates, looks = results.all_rates, {name: results.looks[name] for name in methods}
    for name in results.degradations:
        levels = {
            key: level for key, (of, level) in results.settings.levels().items() if of == name
        }
        if name in BUILT_IN_LEVELS and 0 not in levels.values():
            levels[UNDEGRADED] = 0
        texts = {key: f"{levels[key]:g}" for key in sorted(levels, key=levels.__getitem__)}
        places = _places(list(texts.values()))
        x = {key: places[text] for key, text in texts.items()}
        ticks = {x[key]: plots.tick_text(level) for key, level in levels.items()}
        if name not in BUILT_IN_LEVELS:
            x[UNDEGRADED], ticks[np.inf] = np.inf, UNDEGRADED
        axis = f"{name} ({BUILT_IN_LEVELS[name][2] if name in BUILT_IN_LEVELS else 'level'})"
        for noise, snr in dict.fromkeys([CLEAN[:2], results.hardest()]):
            rows = rates[(rates["noise"] == noise) & (rates["snr"] == snr)]
            rows = rows.assign(x=rows["degradation"].map(x)).dropna(subset="x")
            title = f"{name}: {condition_name(results.noise_title(noise), snr)}"
            figure = plots.against(rows, results.value, (axis, results.label), looks, ticks)
            yield results.picture(f"degradation {group} {name} {noise}", title, figure)


def degradation_blocks(results: Results, groups: Mapping[str, Sequence[str]]) -> list[Block]:
    if not results.degradations:
        return []
    blocks: list[Block] = []
    for group, methods in method_groups(results, groups, results.complete).items():
        pictures = list(_level_pictures(results, group, methods))
        if blocks:
            blocks.append(Block(f"{group} under degradations", "", pictures, folded=True))
        else:
            text = BARS
            if results.degradations - BUILT_IN_LEVELS.keys():
                text += f" “{UNDEGRADED}” is without the degradation."
            blocks.append(Block(f"{results.heading} under degradations", text, pictures))
    return blocks


def _series(results: Results, key: str) -> list[list[Entry]]:
    """Each has one method at every value of the setting `key`, with all else the same."""
    series: dict[tuple[str, ...], list[Entry]] = {}
    for entry in results.entries:
        if key in entry.values:
            others = (value for setting, value in entry.values.items() if setting != key)
            series.setdefault((entry.method, *others), []).append(entry)
    return list(series.values())


def _sweep_picture(results: Results, key: str, series: list[list[Entry]]) -> Picture:
    places = _places([entry.values[key] for entry in series[0]])
    rows, looks = [], {}
    for entries in series:
        line = plainest(entries)
        others = ",".join(f"{name}={text}" for name, text in line.values.items() if name != key)
        title = results.title_of(line.method) + (f" [{others}]" if others else "")
        looks[line.name] = results.looks[line.name]._replace(title=title)
        for entry in entries:
            mean = results.mean(entry.name)
            rows.append((line.name, places[entry.values[key]], mean.value, mean.low, mean.high))
    ticks = {place: text for text, place in places.items()}
    table = pd.DataFrame(rows, columns=["method", "x", "mean", "ci_low", "ci_high"])
    figure = plots.against(table, "mean", (key, results.label), looks, ticks)
    return results.picture(f"sweep {key}", f"The {results.overall} against {key}", figure)


def sweep_blocks(results: Results) -> Iterator[Block]:
    for key, values in results.settings.sweep.items():
        if len(values) < 2 or not (series := _series(results, key)):
            continue
        pictures = [
            _sweep_picture(results, key, series[first : first + LINES_PER_FIGURE])
            for first in range(0, len(series), LINES_PER_FIGURE)
        ]
        rows = []
        for entries in series:
            reference = plainest(entries)
            for entry in (entry for entry in entries if entry is not reference):
                means = (results.mean(each.name) for each in (entry, reference))
                paired = reduction_cells(results.reduction(entry.name, reference.name))
                rows.append((results.title(entry.name), *means, *paired))
        against = f"With {key}={reference.values[key]} (%)"
        columns = ["Method", f"Its {results.overall} (%)", against, *REDUCTION_COLUMNS]
        caption = f"Each method against itself with {key}={reference.values[key]}. {WHAT_IS_CLEAR}"
        table = results.table(f"sweep {key}", caption, pd.DataFrame(rows, columns=columns))
        text = "A value that is picked from these figures has been tuned on the test data."
        yield Block(f"Sweep of {key}", text, pictures, [table])
