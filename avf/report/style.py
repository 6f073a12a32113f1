"""One colour, marker and name for each method, and the look of every figure."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager

# Paul Tol's and Okabe and Ito's colour-blind-safe colours. Methods that share a figure differ in
# marker too.
LOOKS = {
    "audio": ("#0072B2", "o"),
    "video": ("#E69F00", "s"),
    "ei": ("#88CCEE", "v"),
    "ei_mllt": ("#999933", "^"),
    "cca_delay": ("#CC6677", "<"),
    "cca_window": ("#332288", ">"),
    "li": ("#44AA99", "P"),
    "two_level": ("#882255", "D"),
    "robust_audio": ("#777777", "X"),
    "robust_video": ("#117733", "h"),
    "robust": ("#000000", "*"),
    "audio_ff": ("#88CCEE", "v"),
    "audio_fldf": ("#999933", "^"),
    "audio_fldf_full": ("#AA4499", "<"),
    "audio_fldf_extended": ("#0072B2", "o"),
    "audio_learned": ("#555555", "X"),
    "audio_unsupervised": ("#999999", "."),
    "video_ff": ("#117733", "h"),
    "video_fldf": ("#6699CC", "p"),
    "video_fldf_full": ("#E69F00", "s"),
    "av_ff": ("#CC6677", ">"),
    "av_df": ("#44AA99", "P"),
    "av_fldf": ("#DDCC77", "d"),
    "av_fldf_full": ("#332288", "H"),
    "av_fldf_extended": ("#882255", "D"),
    "av_df_weighted": ("#D55E00", "8"),
    "av_fldf_extended_weighted": ("#56B4E9", "x"),
    "av_learned": ("#000000", "*"),
}
SPARE_LOOKS = (
    ("#EE3377", "p"),
    ("#8866DD", "H"),
    ("#33BBEE", "h"),
    ("#009988", "d"),
    ("#AA3377", "8"),
    ("#CC3311", "v"),
    ("#004488", "^"),
    ("#997700", "<"),
    ("#66AA00", ">"),
    ("#EE7733", "X"),
)
LINES_PER_FIGURE = 6
WIDE_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK KR", "Arial Unicode MS", "Apple SD Gothic Neo"),
    *("Malgun Gothic", "Droid Sans Fallback", "Noto Sans Devanagari", "Noto Sans Thai"),
)


class Look(NamedTuple):
    title: str
    colour: str
    marker: str


def looks_of(titles: Mapping[str, str], method_of: Mapping[str, str]) -> dict[str, Look]:
    """A name that stands for a built-in method, by `method_of`, has that method's look."""
    spare = cycle(SPARE_LOOKS)
    return {
        name: Look(title, *(LOOKS.get(method_of.get(name, "")) or next(spare)))
        for name, title in titles.items()
    }


def grouped(methods: Sequence[str], groups: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The methods in a few figures of few lines, each of which shows something new."""
    if len(methods) <= LINES_PER_FIGURE:
        return {next(iter(groups)): list(methods)}
    result: dict[str, list[str]] = {}
    rest = list(methods)
    for title, members in groups.items():
        if set(members) & set(rest):
            result[title] = [name for name in members if name in methods]
            rest = [name for name in rest if name not in members]
    step = LINES_PER_FIGURE
    return result | {
        f"Further methods ({i // step + 1})": rest[i : i + step] for i in range(0, len(rest), step)
    }


def figure_style() -> Any:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    settings: Any = {
        "font.family": ["DejaVu Sans", *(f for f in WIDE_FONTS if f in installed), "sans-serif"],
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "axes.axisbelow": True,
        "grid.color": "#e4e4e4",
        "legend.frameon": False,
        "legend.fontsize": 8.5,
        "text.parse_math": False,  # a $ in a label is a $
        "svg.fonttype": "none",
        "svg.hashsalt": "avf",
        "pdf.fonttype": 42,
    }
    return matplotlib.rc_context(settings)
