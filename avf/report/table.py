"""A table of the report, as the page, a printer, LaTeX and a spreadsheet get it."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"*": "{*}", "−": "$-$", "≥": r"$\geq$", "–": "--", "…": r"\dots{}", "\n": " ", "\r": " "},
    **{"κ": r"$\kappa$", "τ": r"$\tau$", "γ": r"$\gamma$", "λ": r"$\lambda$"},
}
# Widths in characters.
LONG_TEXT = 30  # longer text is wrapped
HEADING = 13
PRINTED_PAGE, LATEX_PAGE = 115, 68


def number(value: float, digits: int = 1) -> str:
    return f"{round(value, digits) + 0:.{digits}f}".replace("-", "−")


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float
    digits: int = 1

    @property
    def interval(self) -> str:
        if not math.isfinite(self.low + self.high):
            return ""
        return f"{number(self.low, self.digits)} to {number(self.high, self.digits)}"

    @property
    def leaves_out_zero(self) -> bool:
        return self.low > 0 or self.high < 0


class Cell(NamedTuple):
    text: str
    interval: str
    is_best: bool


def _cell(content: object, is_best: bool) -> Cell:
    if isinstance(content, Estimate):
        text = "–" if math.isnan(content.value) else number(content.value, content.digits)
        return Cell(text, content.interval, is_best)
    if pd.isna(content):
        return Cell("–", "", False)
    return Cell(number(content) if isinstance(content, float) else str(content), "", is_best)


def latex_text(text: object) -> str:
    return "".join(LATEX.get(character, character) for character in str(text))


def _latex_cell(cell: Cell) -> str:
    text = rf"\textbf{{{latex_text(cell.text)}}}" if cell.is_best else latex_text(cell.text)
    if len(cell.text) > LONG_TEXT:
        text = re.sub(r"(?<=[a-z][._/])(?=[a-z])|(?<=\\_)", r"\\allowbreak{}", text)
    return rf"{text} {{\scriptsize({latex_text(cell.interval)})}}" if cell.interval else text


def _heading_lines(name: str) -> list[str]:
    return textwrap.wrap(name, HEADING, break_long_words=False)


def _latex_heading(name: str, side: str) -> str:
    lines = r"\\".join(map(latex_text, _heading_lines(name)))
    return rf"\shortstack[{side}]{{{lines}}}"


@dataclass
class Table:
    """`cells` hold text, numbers or `Estimate`s. The `caption` lets the table stand alone.

    `best` has the (row, column name) of each cell to set in bold.
    """

    name: str
    caption: str
    cells: pd.DataFrame
    best: set[tuple[int, str]] = field(default_factory=set)
    text_columns: int = 1
    marks: Sequence[str] = ()  # such as "Synthetic data"

    def rows(self) -> list[list[Cell]]:
        names = self.cells.columns
        return [
            [_cell(cell, (row, name) in self.best) for name, cell in zip(names, cells, strict=True)]
            for row, cells in enumerate(self.cells.to_numpy(object))
        ]

    def _widths(self, *, inline: bool) -> list[float]:
        """Intervals are in small type: `inline`, or else below their values."""
        widths = []
        for name, *cells in zip(self.cells.columns, *self.rows(), strict=True):
            text = max((min(len(cell.text), LONG_TEXT) for cell in cells), default=0)
            interval = 0.7 * max((len(cell.interval) for cell in cells), default=0)
            body = text + interval + 1 if inline else max(text, interval)
            heading = _heading_lines(str(name)) if inline else str(name).split()
            widths.append(2.5 + max([body, *map(len, heading)]))
        return widths

    def parts(self, page: int = PRINTED_PAGE, *, inline: bool = False) -> list["Table"]:
        """Each fits a page of that width, and repeats the columns that name the rows."""
        widths, keys = self._widths(inline=inline), list(range(self.text_columns))
        groups: list[list[int]] = [[]]
        for column in range(self.text_columns, len(widths)):
            if groups[-1] and sum(widths[each] for each in (*keys, *groups[-1], column)) > page:
                groups.append([])
            groups[-1].append(column)
        return [replace(self, cells=self.cells.iloc[:, keys + group]) for group in groups]

    def _tabular(self) -> list[str]:
        rows, layout, headings = self.rows(), "", []
        for column, name in enumerate(self.cells.columns):
            side = "l" if column < self.text_columns else "r"
            is_long = any(len(row[column].text) > LONG_TEXT for row in rows)
            layout += r"p{0.4\linewidth}" if is_long else side
            headings.append(_latex_heading(str(name), side))
        texts = [headings, *(list(map(_latex_cell, row)) for row in rows)]
        head, *body = (" & ".join(row) + r" \\" for row in texts)
        begin = rf"\begin{{tabular}}{{{layout}}}"
        return [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]

    def latex(self) -> str:
        r"""For `\input`, within a `table` environment or without."""
        lines = [r"% Needs \usepackage{booktabs}.", r"\begingroup\small"]
        for part in self.parts(LATEX_PAGE, inline=True):
            lines += [*part._tabular(), r"\par\smallskip"]
        note = " ".join([self.caption, *(f"{mark}." for mark in self.marks)])
        return "\n".join([*lines, rf"{{\footnotesize {latex_text(note)}\par}}", r"\endgroup", ""])

    def spreadsheet(self) -> pd.DataFrame:
        """Plain values. The intervals' bounds follow in columns of their own."""
        values = self.cells.copy()
        bounds: dict[str, list[float]] = {}
        for name, cells in self.cells.items():
            if any(isinstance(cell, Estimate) for cell in cells):
                values[name] = _rounded(cells, "value")
                bounds |= {f"{name}, {end}": _rounded(cells, end) for end in ("low", "high")}
        return pd.concat([values, pd.DataFrame(bounds, index=values.index)], axis=1).round(4)


def _rounded(cells: pd.Series, part: str) -> list[float]:
    return [
        round(getattr(cell, part), cell.digits + 1) if isinstance(cell, Estimate) else math.nan
        for cell in cells
    ]
