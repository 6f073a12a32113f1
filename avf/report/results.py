"""One study's results as the report sees them, and the parts that both studies' chapters share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from avf.report import plots
from avf.report.page import Block, Picture, Table, number
from avf.report.style import LINES_PER_FIGURE, Look, grouped, looks_of


def condition_name(noise: str, snr: float) -> str:
    return "clean speech" if np.isinf(snr) else f"{noise} at {snr:g} dB".replace(" at -", " at −")


def span(row: Any, digits: int = 1) -> str:
    known = np.isfinite([row.ci_low, row.ci_high]).all()
    return (
        f"{number(row.ci_low, digits)} to {number(row.ci_high, digits)}" if known else "undefined"
    )


def verdict(row: Any) -> str:
    return "yes" if row.ci_low > 0 or row.ci_high < 0 else "no"


@dataclass
class Results:
    """`config` is the whole run's; `facts` is what the planner tells of the corpus."""

    name: str
    tables: Mapping[str, pd.DataFrame]
    facts: Mapping[str, Any]
    config: Mapping[str, Any]
    band: float | None  # in Hz, if a method hears the sound

    @property
    def settings(self) -> Mapping[str, Any]:
        return self.config[self.name]

    @property
    def rates(self) -> pd.DataFrame:
        return self.tables["error_rates" if self.name == "recognition" else "detection"]

    @property
    def value(self) -> str:
        return "error" if self.name == "recognition" else "eer"

    @property
    def measure(self) -> str:
        return "error" if self.name == "recognition" else "EER"

    @property
    def label(self) -> str:
        return "Word error (%)" if self.name == "recognition" else "Equal error rate (%)"

    @cached_property
    def looks(self) -> dict[str, Look]:
        return looks_of(self.facts["titles"])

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
        return len(self.rates[["noise", "snr"]].drop_duplicates())

    @property
    def complete(self) -> list[str]:
        """The methods that were tested in every condition. Only they have a mean."""
        return list(self.tables["means"]["method"])

    @property
    def clean_only(self) -> list[str]:
        return [name for name in self.looks if name not in self.complete]

    @property
    def speakers(self) -> int:
        return self.tables["speakers"]["speaker"].nunique()

    @property
    def synthetic(self) -> bool:
        return self.settings["corpus"] == "demo" or self.settings["synthetic"]

    @property
    def stand_ins(self) -> list[str]:
        """The built-in noises that imitate a recording."""
        built_in = {noise["name"] for noise in self.settings["noises"] if not noise["file"]}
        return [name for name in self.noises if name in built_in - {"white", "pink"}]

    def noise_title(self, noise: str) -> str:
        return noise + " (synthetic)" * (noise in self.stand_ins)

    def title(self, method: str) -> str:
        return self.looks[method].title

    def hardest(self) -> tuple[str, float]:
        rates = self.rates[self.rates["method"].isin(self.complete)]
        means = rates.groupby(["noise", "snr"], sort=False)[self.value].mean()
        return (means.iloc[1:] if len(means) > 1 else means).fillna(0).idxmax()

    def picture(self, name: str, figure: Any) -> Picture:
        if self.synthetic:  # on the figure itself, which may travel alone
            figure.get_layout_engine().set(
                rect=(0, (margin := 0.14 / figure.get_figheight()), 1, 1 - margin)
            )
            figure.text(0.99, margin / 3, "synthetic data", ha="right", fontsize=7, color="#777777")
        return Picture.of(f"{self.name} {name}", figure)

    def table(
        self, name: str, cells: pd.DataFrame, best: pd.DataFrame | None = None, text: int = 1
    ) -> Table:
        return Table(f"{self.name} {name}", cells, best, text)

    def headline(self) -> Picture:
        over = f"Mean over {self.conditions} conditions" if self.noises else "Clean speech"
        figure = plots.ranking(
            f"{over}, with 95% intervals", self.ranked, "mean", self.label, self.looks
        )
        return self.picture("ranking", figure)

    def snr_blocks(self, groups: Mapping[str, Sequence[str]]) -> list[Block]:
        """The first group in the open; with several noises the others are folded away."""
        blocks: list[Block] = []
        first, members = next(iter(groups.items()))
        shown = [name for name in members if name in self.complete and name != self.best]
        overview = {*shown[: LINES_PER_FIGURE - 1], self.best}
        groups = {**groups, first: [name for name in self.looks if name in overview]}
        for group, methods in grouped(self.complete, groups).items() if self.noises else ():
            pictures = []
            for noise in self.noises:
                rows = self.rates[self.rates["noise"].isin([noise, "clean"])]
                looks = {name: self.looks[name] for name in methods}
                title = f"{group}: {self.noise_title(noise)}"
                figure = plots.against_snr(title, rows, self.value, self.label, looks)
                top = self.rates.loc[self.rates["method"].isin(methods), "ci_high"].max()
                figure.axes[0].set_ylim(0, max(1, 1.03 * top))  # one scale for all noises
                pictures.append(self.picture(f"snr {group} {noise}", figure))
            if not blocks:
                heading = f"{self.measure[0].upper()}{self.measure[1:]} against SNR"
                blocks.append(Block(heading, "Lower is better. Bars are 95% intervals.", pictures))
            elif len(self.noises) == 1:
                blocks[0].pictures += pictures
            else:
                blocks.append(Block(f"{group} against SNR", "", pictures, folded=True))
        return blocks

    def reduction(self, method: str, baseline: str) -> Any:
        table = self.tables["comparisons"]
        return next(
            table[(table["method"] == method) & (table["baseline"] == baseline)].itertuples()
        )

    def _clean_only_block(self) -> Block:
        clean = self.rates[np.isinf(self.rates["snr"])].set_index("method")[self.value]
        baseline, rows = clean[self.complete].idxmin(), []
        for method in self.clean_only:
            row = self.reduction(method, baseline)
            rows.append((self.title(method), clean[method], row.reduction, span(row), verdict(row)))
        columns = ["Method", self.label, "Reduction (%)", "95% interval", "Clear"]
        text = (
            "These methods use stored features, which cannot hear the noise, so they have no "
            f"mean and no rank. Each is set against {self.title(baseline)}, the best of the others "
            f"on clean speech ({number(clean[baseline])}%)."
        )
        table = self.table("clean only", pd.DataFrame(rows, columns=columns))
        return Block("Tested on clean speech only", text, tables=[table])

    def comparison_blocks(self) -> list[Block]:
        blocks, rows = [], []
        for baseline, mean in self.ranked[["method", "mean"]].to_numpy()[1:]:
            row = self.reduction(self.best, baseline)
            rows.append(
                (
                    self.title(baseline),
                    mean,
                    row.reduction,
                    span(row),
                    verdict(row),
                )
            )
        if rows:
            columns = [
                "Against",
                f"Its mean {self.measure} (%)",
                "Reduction (%)",
                "95% interval",
                "Clear",
            ]
            text = (
                f"By how much {self.title(self.best)} lowers each other method's mean "
                f"{self.measure}, on "
                "the same items and noise. A difference is clear if its interval leaves out "
                "zero; there "
                "is no correction for making many comparisons. comparisons.csv has every pair."
            )
            blocks.append(
                Block(
                    "Paired comparisons",
                    text,
                    tables=[self.table("comparisons", pd.DataFrame(rows, columns=columns))],
                )
            )
        if self.clean_only:
            blocks.append(self._clean_only_block())
        if len(gains := self.tables["snr_gain"]):
            cells = [
                "none" if np.isnan(gain) else ("≥ " if bound else "") + number(gain)
                for gain, bound in zip(gains["gain_db"], gains["at_least"], strict=True)
            ]
            wide = gains.assign(cell=cells).pivot(index="method", columns="noise", values="cell")
            wide = wide.loc[[name for name in self.looks if name in wide.index]].rename(
                columns="{} (dB)".format
            )
            wide.insert(0, "Method", wide.index.map(self.title))
            text = (
                f"How much more SNR {self.title(gains['baseline'].iloc[0])} needs to match each "
                "method "
                f"at {number(gains['snr'].iloc[0], 0)} dB. ≥ means that it does not within the "
                "SNRs tested."
            )
            blocks.append(
                Block("Gain in SNR over audio alone", text, tables=[self.table("snr gain", wide)])
            )
        return blocks

    def speaker_picture(self) -> Picture:
        means = self.tables["speakers"].groupby(["speaker", "method"])[self.value].mean().unstack()
        table = means[self.complete].rename(columns=self.title)
        table = table.T if len(table) <= 8 and len(table) < len(self.complete) else table
        return self.picture(
            "speakers", plots.heat_map("Each speaker, mean over conditions", table, self.label)
        )
