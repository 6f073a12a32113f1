"""The page's parts, and writing them as HTML and as files for publication."""

import base64
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"*": "{*}", "−": "$-$", "≥": r"$\geq$", "–": "--", "\n": " ", "\r": " "},
    **{"κ": r"$\kappa$", "τ": r"$\tau$", "γ": r"$\gamma$", "λ": r"$\lambda$"},
}
# Without dates, so that a figure is the same file each time.
FORMATS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def latex_text(text: object) -> str:
    return "".join(LATEX.get(character, character) for character in str(text))


def _cell_text(cell: object) -> str:
    if pd.isna(cell):
        return "–"
    return number(cell) if isinstance(cell, float) else str(cell)


def _latex_cell(text: str, is_bold: bool) -> str:
    return rf"\textbf{{{latex_text(text)}}}" if is_bold else latex_text(text)


@dataclass
class Table:
    """`cells` hold text or numbers, shown with one decimal. `best` marks cells to set in bold."""

    name: str
    cells: pd.DataFrame
    best: pd.DataFrame | None = None
    text_columns: int = 1

    def rows(self) -> Iterator[list[tuple[str, bool]]]:
        """Each cell's text, and whether it is bold."""
        best = pd.DataFrame(index=self.cells.index) if self.best is None else self.best
        best = best.reindex(columns=self.cells.columns, fill_value=False)
        for cells, marks in zip(self.cells.to_numpy(object), best.to_numpy(), strict=True):
            yield list(zip(map(_cell_text, cells), marks, strict=True))

    def latex(self) -> str:
        layout = ("l" * self.text_columns).ljust(self.cells.shape[1], "r")
        body = [" & ".join(_latex_cell(*cell) for cell in row) + r" \\" for row in self.rows()]
        head = " & ".join(map(latex_text, self.cells.columns)) + r" \\"
        lines = [rf"\begin{{tabular}}{{{layout}}}", r"\hline", head, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", ""])


def number(value: float, digits: int = 1) -> str:
    return f"{round(value, digits) + 0:.{digits}f}".replace("-", "−")


@dataclass
class Picture:
    """A figure, drawn at once in every format so that it need not stay in memory."""

    name: str
    title: str
    width: float
    files: dict[str, bytes]

    @classmethod
    def of(cls, name: str, figure: Figure) -> "Picture":
        files = {}
        with warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "Glyph .* missing|Matplotlib currently does not support"
            )
            for kind, options in FORMATS.items():
                buffer = BytesIO()
                figure.savefig(buffer, format=kind, dpi=200, **options)
                figure.set_layout_engine("none")  # the first layout serves all formats
                files[kind] = buffer.getvalue()
        return cls(name, figure.get_suptitle(), figure.get_figwidth(), files)


@dataclass
class Block:
    """A heading and what stands under it. `strips` and `sounds` are (caption, data address)."""

    title: str
    text: str = ""
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    strips: list[tuple[str, str]] = field(default_factory=list)
    sounds: list[tuple[str, str]] = field(default_factory=list)
    folded: bool = False


@dataclass
class Chapter:
    name: str
    title: str
    blocks: list[Block]
    findings: list[str] = field(default_factory=list)
    about: str = ""
    marks: list[str] = field(default_factory=list)
    headline: Picture | None = None


def file_stem(name: str, taken: set[str]) -> str:
    stem = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:80]
    while stem in taken:
        stem += "_"
    taken.add(stem)
    return stem


def render(chapters: list[Chapter], version: str) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    personal = any(block.strips or block.sounds for chapter in chapters for block in chapter.blocks)
    template = environment.get_template("page.html")
    return template.render(
        chapters=chapters, personal=personal, version=version, address=data_address
    )
