"""The page's parts, and writing them as HTML."""

import base64
import hashlib
import warnings
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from avf.report.table import LONG_TEXT, Table

# Without dates, so that a figure is the same file each time.
FORMATS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


@dataclass
class Picture:
    """A figure, drawn at once in every format so that it need not stay in memory.

    The `title` is the page's: a paper gives the figure a caption of its own.
    """

    name: str
    title: str
    width: float  # inches
    files: dict[str, bytes]

    @classmethod
    def of(cls, name: str, title: str, figure: Figure) -> "Picture":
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
        return cls(name, title, figure.get_figwidth(), files)


@dataclass
class Pairs:
    """What page.js needs to compare any two methods. They are numbered as in `titles`.

    `differences` has the value, its bounds and whether it is clear for each condition, by "i j"
    with i < j. `verdicts` has a sentence for each "i j" with i ≠ j.
    """

    titles: list[str]
    chosen: tuple[int, int]
    conditions: list[str]
    rates: list[list[str]]  # by method and condition
    differences: dict[str, list[list[float | None]]]
    verdicts: dict[str, str]


@dataclass
class Block:
    """A heading and what stands under it. `strips` and `sounds` are (caption, data address)."""

    title: str
    text: str = ""
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # the results that have its data in full
    pairs: Pairs | None = None
    strips: list[tuple[str, str]] = field(default_factory=list)
    sounds: list[tuple[str, str]] = field(default_factory=list)
    folded: bool = False


@dataclass
class Finding:
    question: str
    answer: str
    details: list[str] = field(default_factory=list)
    caveat: str = ""  # that goes with the answer where there is no room for the details


@dataclass
class Chapter:
    name: str
    title: str
    blocks: list[Block]
    findings: list[Finding] = field(default_factory=list)
    terms: str = ""  # that the findings use
    about: str = ""
    marks: list[str] = field(default_factory=list)
    headline: Picture | None = None


def render(chapters: list[Chapter], version: str) -> str:
    """The pictures' and tables' names must be those of their files."""
    folder = Path(__file__).parent
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"default": vars, "separators": ",:"}
    script = (folder / "page.js").read_text(encoding="utf-8")
    return environment.get_template("page.html").render(
        chapters=chapters,
        personal=any(block.strips or block.sounds for each in chapters for block in each.blocks),
        version=version,
        address=data_address,
        long_text=LONG_TEXT,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
