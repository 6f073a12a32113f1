import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import fleiss_kappa as their_kappa

from avf.corpus.alignments import read_alignment, textgrid_text
from avf.corpus.annotations import agreement, fleiss_kappa, is_prominent
from avf.corpus.words import Word, select_words, spoken_words
from avf.errors import AvfError

WORDS = [Word("bin", 0.5, 0.8, {}), Word('ʃ"ə', 0.8, 1.2, {})]
INTERVALS = [
    (0, 0.5, "sil"),
    (0.5, 0.8, "bin"),
    (0.8, 1.2, 'ʃ"ə'),
    (1.2, 1.3, "<sil>"),
    (1.3, 1.4, "SP"),
    (1.4, 1.5, "spn"),
]
LONG = textgrid_text({"phones": [(0.5, 0.6, "b")], "words": INTERVALS}, 2)
SHORT = (
    'File type = "ooTextFile"|Object class = "TextGrid"||0|2|<exists>|1|"IntervalTier"|"words"|'
    '0|2|3|0|0.5|""|0.5|0.8|"bin"|0.8|1.2|"ʃ""ə"|'
).replace("|", "\n")


def read(folder, name, text, encoding="utf-8", names=("clip",), span=(0, math.inf)):
    (folder / name).write_bytes(text.encode(encoding))
    return select_words(name, read_alignment(folder / name), names, *span)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        LONG,
        SHORT,
        SHORT.rstrip(),
        LONG.replace("\n", "\r\n"),
        LONG.replace('"words"', '"Words"'),
        SHORT.replace('"words"', '"s1 - words"'),
    ],
    ids=["long", "short", "no last newline", "crlf", "capital", "speaker"],
)
def test_textgrid_forms_read_the_same(tmp_path, text, encoding):
    assert read(tmp_path, "a.TextGrid", text, encoding) == WORDS


def test_grid_htk_and_ctm_read_the_same(tmp_path):
    for name, ticks in (("a.align", 25_000), ("a.lab", 10**7)):
        assert (
            read(
                tmp_path,
                name,
                "".join(f"{a * ticks:.0f} {b * ticks:.0f} {t}\n" for a, b, t in INTERVALS),
            )
            == WORDS
        )
    ctm = ";; comment\nother 1 0.1 0.3 no\n" + "".join(
        f"clip 1 {a} {b - a:.2f} {t} 0.9\n" for a, b, t in INTERVALS
    )
    assert read(tmp_path, "a.ctm", ctm) == WORDS
    with pytest.raises(AvfError, match="but not for 'third'"):
        read(tmp_path, "a.ctm", ctm, names=["third"])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.align", "500 800 bin\n", "wrong unit"),
        ("a.lab", "0.5 0.8 bin\n", "wrong unit"),
        ("a.align", "0 9000 bin\n5000 20000 blue\n", r"a\.align:2: 'blue' overlaps"),
        ("a.lab", "bin blue at\n", r"a\.lab:1: expected"),
        ("a.TextGrid", LONG.replace("xmax = 0.8", "xmax = 0.9"), "overlap"),
        ("a.TextGrid", LONG.replace('"words"', '"ort"'), "no interval tier 'words'"),
        ("a.TextGrid", LONG[: LONG.index("intervals [3]", LONG.index('"words"'))], "cut short"),
        ("a.TextGrid", "hello", "not a valid TextGrid"),
        (
            "a.TextGrid",
            textgrid_text({"words": INTERVALS, "prominence": [(0.5, 0.8, "2")]}, 2),
            "use 0 to 1",
        ),
    ],
    ids=range(9),
)
def test_bad_alignments_are_named(tmp_path, name, text, message):
    with pytest.raises(AvfError, match=message):
        read(tmp_path, name, text)


def test_a_ctms_channels_are_kept_apart(tmp_path):
    ctm = "clip A 0.1 0.5 one\nclip B 0.2 0.5 two\n"
    assert [w.text for w in read(tmp_path, "a.ctm", ctm, names=["clip channel 2"])] == ["two"]
    with pytest.raises(AvfError, match="channel 1"):
        read(tmp_path, "a.ctm", ctm)


def test_a_row_takes_its_own_words_from_a_long_alignment(tmp_path):
    assert read(tmp_path, "a.TextGrid", LONG, span=(0.8, 2)) == WORDS[1:]
    with pytest.raises(AvfError, match="cuts 'bin' in two"):
        read(tmp_path, "a.TextGrid", LONG, span=(0.6, 2))


def test_marks_find_their_words_despite_loose_edges(tmp_path):
    tiers = {
        "words": INTERVALS,
        "prominence-a": [(0.78, 1.1, "3")],
        "Prominence-B": [(0.45, 0.83, "1")],
    }
    levels = [word.levels for word in read(tmp_path, "a.TextGrid", textgrid_text(tiers, 2))]
    assert levels == [
        {"prominence-a": 0, "prominence-b": 1},
        {"prominence-a": 3, "prominence-b": 0},
    ]


@given(st.integers(0, 1000), st.integers(2, 5))
def test_kappa_agrees_with_statsmodels(seed, raters):
    rng = np.random.default_rng(seed)
    votes = rng.random((60, raters)) < rng.random((60, 1))
    assert fleiss_kappa(votes.tolist()) == pytest.approx(
        their_kappa(np.c_[votes.sum(1), (~votes).sum(1)])
    )


def marked(*levels):
    return Word("w", 0, 1, {f"prominence-{i}": level for i, level in enumerate(levels)})


def test_binarisation_ties_missing_tiers_and_undefined_kappa():
    agreed = agreement(
        {"a": [marked(0, 0, 0), marked(1, 2, 3), marked(1, 3)], "flat": [marked(0, 0)]}
    )
    assert (agreed.threshold, agreed.kappa["a"]) == (1, 1)
    assert math.isnan(agreed.kappa["flat"])
    assert [is_prominent(marked(*own), 2) for own in [(3, 0), (3, 2, 0), (2,)]] == [
        False,
        True,
        True,
    ]


def test_transcripts_are_ordinary_text():
    expected = (
        "place it in b twenty one don't well known second zero seven one thousand three point five"
    )
    assert (
        spoken_words("“Place it in B21,” — don’t! Well-known: 2nd, 07; 1,000 (3.5)")
        == expected.split()
    )
    assert spoken_words("नमस्ते 서울") == ["नमस्ते", "서울"]
