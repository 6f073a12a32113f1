"""One study's results as the report sees them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from avf.audio_forms import audio_forms
from avf.conditions import UNDEGRADED, Condition
from avf.config import DEMO, Config, StudySettings
from avf.corpus.listings import Overview
from avf.corpus.survey import Survey
from avf.parts import Extractor, Method
from avf.report import plots
from avf.report.page import Block, Picture
from avf.report.style import Look, looks_of
from avf.report.table import Estimate, Table
from avf.studies import Study
from avf.sweeps import Entry, first_of


def condition_name(noise: str, snr: float) -> str:
    return "clean speech" if np.isinf(snr) else f"{noise} at {plots.tick_text(snr)} dB"


def estimate(row: Any, column: str, digits: int = 1) -> Estimate:
    """From a row of a result table."""
    return Estimate(getattr(row, column), row.ci_low, row.ci_high, digits)


@dataclass
class StudyText:
    """What a study tells of itself: its chapter's blocks, and its part of the methods paragraph."""

    blocks: list[Block]
    items: str  # such as "600 tokens of 10 words"
    splits: str | None  # a sentence, where they are no folds
    methods: list[str]  # sentences
    terms: str  # what a reader must know before the findings


@dataclass
class Results:
    study: Study
    config: Config
    entries: list[Entry]
    tables: Mapping[str, pd.DataFrame]
    overview: Overview
    survey: Survey
    sees: bool  # whether any method uses the picture
    modalities: list[str]  # that the corpus has
    whole: "Results | None" = None  # if these are only the methods that the report shows

    def showing(self, methods: Collection[str]) -> "Results":
        """With these methods alone, if the study has any. One of them must have a mean."""
        entries = [entry for entry in self.entries if {entry.method, entry.name} & set(methods)]
        if len(entries) in (0, len(self.entries)):
            return self
        if not any(entry.name in self.complete for entry in entries):
            entries += [entry for entry in self.entries if entry.name == self.best]
        names, tables = [entry.name for entry in entries], {}
        for name, table in self.tables.items():
            tables[name] = table[table.filter(["method", "baseline"]).isin(names).all(axis=1)]
        return replace(self, entries=entries, tables=tables, whole=self)

    @property
    def tested(self) -> "Results":
        """With all methods, shown or not. Findings and the methods paragraph are of these."""
        return self.whole or self

    @cached_property
    def method_table(self) -> dict[str, Method]:
        return self.settings.method_table(self.modalities)

    @property
    def settings(self) -> StudySettings:
        return self.config.studies[self.study.name]

    @property
    def protocol(self) -> str:
        return self.config.protocol if self.study.has_paper else "held_out"

    def undegraded(self, name: str) -> pd.DataFrame:
        """A table's rows for the noises alone."""
        return self.tables[name][self.tables[name]["degradation"] == UNDEGRADED]

    @cached_property
    def rates(self) -> pd.DataFrame:
        return self.undegraded(self.study.metric.table)

    @property
    def all_rates(self) -> pd.DataFrame:
        return self.tables[self.study.metric.table]

    @property
    def methods(self) -> set[str]:
        """By their own names, without the values of a sweep."""
        return {entry.method for entry in self.entries}

    def values_of(self, key: str) -> list[Any]:
        """A setting's one value, or those of its sweep."""
        return self.settings.sweep.get(key, [self.settings.value_of(key)])

    def names_of(self, methods: Sequence[str]) -> list[str]:
        """Of those that were tested. One of a method's values in a sweep stands for all."""
        return [name for method in methods if (name := first_of([method], self.entries))]

    @property
    def value(self) -> str:
        """The column of `rates` by which methods are ranked."""
        return self.study.metric.column

    @property
    def measure(self) -> str:
        return self.study.metric.name

    @property
    def overall(self) -> str:
        """What `mean` is called."""
        return f"mean {self.measure}" if self.conditions > 1 else self.measure

    @property
    def features(self) -> Mapping[str, Extractor]:
        return self.settings.own_parts({}).features

    @cached_property
    def audio_forms(self) -> dict[str, str]:
        """For the fused methods that have a mean."""
        entries = [entry for entry in self.entries if entry.name in self.complete]
        return audio_forms(entries, self.method_table, self.features)

    @property
    def heading(self) -> str:
        return self.measure[0].upper() + self.measure[1:]

    @property
    def label(self) -> str:
        return self.study.metric.axis

    def title_of(self, method: str) -> str:
        """By its own name, without the values of a sweep."""
        own = self.settings.fusions.get(method)
        return (own and own.title) or self.method_table[method].title

    @cached_property
    def looks(self) -> dict[str, Look]:
        titles = {
            entry.name: f"{self.title_of(entry.method)} {entry.name[len(entry.method) :]}".strip()
            for entry in self.entries
        }
        return looks_of(titles, {self.names_of([method])[0]: method for method in self.methods})

    @property
    def ranked(self) -> pd.DataFrame:
        return self.tables["means"].sort_values("mean", kind="stable")

    @property
    def best(self) -> str:
        return self.ranked["method"].iloc[0]

    @property
    def noises(self) -> list[str]:
        return list(self.rates.loc[np.isfinite(self.rates["snr"]), "noise"].unique())

    @property
    def conditions(self) -> int:
        return max(entry.conditions for entry in self.entries)

    @property
    def complete(self) -> list[str]:
        """The methods that were tested in every condition. Only they have a mean."""
        return list(self.tables["means"]["method"])

    @property
    def clean_only(self) -> list[str]:
        return [e.name for e in self.entries if e.conditions == 1 and e.name not in self.complete]

    @property
    def unranked(self) -> list[str]:
        return [name for name in self.looks if name not in self.complete]

    @property
    def degradations(self) -> list[str]:
        """Those that any method was tested under."""
        return list(self.settings.degradations) if len(self.all_rates) > len(self.rates) else []

    @property
    def speakers(self) -> int:
        return self.tables["speakers"]["speaker"].nunique()

    @property
    def synthetic(self) -> bool:
        return self.settings.corpus == DEMO or self.settings.synthetic

    @property
    def stand_ins(self) -> list[str]:
        """The built-in noises that imitate a recording."""
        built_in = {noise.name for noise in self.settings.noises if not noise.file}
        return [name for name in self.noises if name in built_in - {"white", "pink"}]

    @property
    def marks(self) -> list[str]:
        """What nobody may overlook who quotes a figure."""
        marks = ["Synthetic data"] if self.synthetic else []
        if self.stand_ins:
            marks.append(f"Synthetic noise: {', '.join(self.stand_ins)}")
        if self.protocol == "published":
            marks.append("Tuned on the test data")
        return marks

    def snr_axis(self, noise: str) -> str:
        return f"SNR (dB), noise: {plots.shortened(self.noise_title(noise), 40)}"

    def condition_titles(self, rows: pd.DataFrame) -> list[str]:
        titles = []
        for noise, snr, degradation in rows[list(Condition._fields)].to_numpy():
            title = condition_name(self.noise_title(noise), snr)
            titles.append(title if degradation == UNDEGRADED else f"{title}, {degradation}")
        return titles

    def files(self, *names: str) -> list[str]:
        """The paths of those of the study's tables that have rows."""
        return [f"{self.study.name}/{name}.csv" for name in names if len(self.tables[name])]

    def noise_title(self, noise: str) -> str:
        return f"{noise} (synthetic)" if noise in self.stand_ins else noise

    def title(self, method: str) -> str:
        return self.looks[method].title

    def hardest(self) -> tuple[str, float]:
        rates = self.rates[self.rates["method"].isin(self.complete)]
        means = rates.groupby(["noise", "snr"], sort=False)[self.value].mean()
        return (means.iloc[1:] if len(means) > 1 else means).fillna(0).idxmax()

    def picture(self, name: str, title: str, figure: Figure) -> Picture:
        if self.synthetic:  # on the figure itself, which may travel alone
            margin = 0.14 / figure.get_figheight()
            figure.set_layout_engine(ConstrainedLayoutEngine(rect=(0, 0, 1, 1 - margin)))
            figure.text(0.99, 1 - margin, "synthetic data", ha="right", fontsize=7, color="#777777")
        return Picture.of(f"{self.study.name} {name}", title, figure)

    def table(self, name: str, caption: str, cells: pd.DataFrame, text: int = 1) -> Table:
        marks = [*self.marks, "Not all tested methods are shown"] if self.whole else self.marks
        return Table(f"{self.study.name} {name}", caption, cells, set(), text, marks)

    def headline(self) -> Picture:
        over = f"Mean over {self.conditions} conditions" if self.conditions > 1 else "Clean speech"
        figure = plots.ranking(self.ranked, "mean", self.label, self.looks)
        return self.picture("ranking", f"{over}, with 95% intervals", figure)

    def mean(self, method: str, conditions: int | None = None) -> Estimate:
        """Over its first so many `conditions`, or all. The tables lack some means' intervals."""
        rows = self.all_rates[self.all_rates["method"] == method].iloc[:conditions]
        if len(rows) == self.conditions:
            means = self.tables["means"]
            return estimate(next(means[means["method"] == method].itertuples()), "mean")
        if len(rows) == 1:
            return estimate(next(rows.itertuples()), self.value)
        return Estimate(rows[self.value].mean(), np.nan, np.nan)

    @cached_property
    def _comparisons(self) -> dict[tuple[str, str], Any]:
        return {(row.method, row.baseline): row for row in self.tables["comparisons"].itertuples()}

    def reduction(self, method: str, baseline: str) -> Any:
        """Their row of the comparisons."""
        return self._comparisons[method, baseline]
