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
HEADING = 10
PRINTED_PAGE, LATEX_PAGE = 115, 78
LATEX_LINES = 48  # that fit into a float, besides the note and a caption
HEADING_LINES = 5
LATEX_START = (r"% Needs \usepackage{booktabs}.", r"\begingroup\footnotesize\tabcolsep=4pt")
LATEX_END = "\\par\\endgroup\n"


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
    if not cell.interval:
        return text
    lines = rf"{text}\\[-2pt]\scriptsize {latex_text(cell.interval)}"
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"


def _heading_lines(name: str) -> list[str]:
    return textwrap.wrap(name, HEADING, break_long_words=False)


def _latex_heading(name: str, side: str) -> str:
    lines = r"\\".join(map(latex_text, _heading_lines(name)))
    return rf"\shortstack[{side}]{{{lines}}}"


def _height(row: list[Cell]) -> int:
    """In lines."""
    return max(len(cell.text) // (LONG_TEXT + 1) + 1 + bool(cell.interval) for cell in row)


def _page_by_page(rows: list[list[Cell]]) -> list[list[list[Cell]]]:
    """In equal shares."""
    pages = math.ceil(sum(map(_height, rows)) / (LATEX_LINES - HEADING_LINES))
    share = math.ceil(len(rows) / max(pages, 1)) or 1
    return [rows[first : first + share] for first in range(0, len(rows), share)]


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

    def latex_files(self) -> dict[str, str]:
        """By name."""
        numbered = enumerate(self.latex(), 1)
        return {f"{self.name}{f'_{n}' if n > 1 else ''}.tex": text for n, text in numbered}

    def rows(self) -> list[list[Cell]]:
        names = self.cells.columns
        return [
            [_cell(cell, (row, name) in self.best) for name, cell in zip(names, cells, strict=True)]
            for row, cells in enumerate(self.cells.to_numpy(object))
        ]

    def _widths(self) -> list[float]:
        """Intervals stand below their values, in small type."""
        widths = []
        for name, *cells in zip(self.cells.columns, *self.rows(), strict=True):
            text = max((min(len(cell.text), LONG_TEXT) for cell in cells), default=0)
            interval = 0.8 * max((len(cell.interval) for cell in cells), default=0)
            widths.append(2 + max(text, interval, *map(len, _heading_lines(str(name)))))
        return widths

    def parts(self, page: int = PRINTED_PAGE) -> list["Table"]:
        """Each fits a page of that width, and repeats the columns that name the rows."""
        widths, keys = self._widths(), list(range(self.text_columns))
        groups: list[list[int]] = [[]]
        for column in range(self.text_columns, len(widths)):
            if groups[-1] and sum(widths[each] for each in (*keys, *groups[-1], column)) > page:
                groups.append([])
            groups[-1].append(column)
        return [replace(self, cells=self.cells.iloc[:, keys + group]) for group in groups]

    def _tabular(self, rows: list[list[Cell]]) -> list[str]:
        layout, headings = "", []
        for column, name in enumerate(self.cells.columns):
            side = "l" if column < self.text_columns else "r"
            is_long = any(len(row[column].text) > LONG_TEXT for row in rows)
            layout += r"p{0.38\linewidth}" if is_long else side
            headings.append(_latex_heading(str(name), side))
        texts = [headings, *(list(map(_latex_cell, row)) for row in rows)]
        head, *body = (" & ".join(row) + r" \\" for row in texts)
        begin, end = rf"\begin{{tabular}}{{{layout}}}", r"\end{tabular}\par\smallskip"
        return [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", end]

    def latex(self) -> list[str]:
        r"""Files for `\input`, each of which fits into a `table` environment on one page."""
        pages: list[list[str]] = []
        room = 0
        for part in self.parts(LATEX_PAGE):
            for rows in _page_by_page(part.rows()):
                height = HEADING_LINES + sum(map(_height, rows))
                if height > room:
                    pages.append([])
                    room = LATEX_LINES
                pages[-1] += part._tabular(rows)
                room -= height
        files, note = [], " ".join([self.caption, *(f"{mark}." for mark in self.marks)])
        for page, lines in enumerate(pages, 1):
            which = f" Part {page} of {len(pages)}." if len(pages) > 1 else ""
            files.append("\n".join([*LATEX_START, *lines, latex_text(note + which), LATEX_END]))
        return files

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
