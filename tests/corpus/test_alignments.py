import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import fleiss_kappa as their_kappa

from avf.corpus.alignments import read_alignment, select_words
from avf.corpus.annotations import agreement, fleiss_kappa, is_prominent
from avf.corpus.textgrids import textgrid_text
from avf.corpus.words import Word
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


RED = [(0, 0.2, ""), (0.2, 0.6, "red"), (0.6, 1, "")]


def praat(tiers):
    """A long TextGrid with exactly these intervals, or points in the form of older versions."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "xmin = 0", "xmax = 1"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, rows) in enumerate(tiers.items(), 1):
        points = len(rows[0]) == 2
        lines += [f"item [{number}]:", f'class = "{"TextTier" if points else "IntervalTier"}"']
        lines += [f'name = "{name}"', "xmin = 0", "xmax = 1", f"intervals: size = {len(rows)}"]
        for *times, text in rows:
            keys = ["time"] if points else ["xmin", "xmax"]
            lines += [f"{key} = {time}" for key, time in zip(keys, times, strict=True)]
            lines.append(f'text = "{text}"')
    return "\n".join(lines)


def read(folder, name, text, encoding="utf-8", names=("clip",), span=(0, math.inf), channel=None):
    (folder / name).write_bytes(text.encode(encoding))
    return select_words(name, read_alignment(folder / name), names, *span, channel)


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
        ("a.lab", "0 4000000 ice cream\n4000000 8000000 now\n", r"a\.lab:1: several labels"),
        ("a.lab", "bin blue at\n", r"a\.lab:1: expected"),
        ("a.TextGrid", LONG.replace("xmax = 0.8", "xmax = 0.9"), "overlap"),
        ("a.TextGrid", LONG.replace('"words"', '"text"'), "no interval tier 'words'"),
        ("a.TextGrid", LONG[: LONG.index("intervals [3]", LONG.index('"words"'))], "cut short"),
        ("a.TextGrid", "", "the TextGrid is empty"),
        ("a.TextGrid", SHORT.partition("<exists>")[0] + "<absent>", "the TextGrid is empty"),
        ("a.TextGrid", "ooBinaryFile\x08TextGrid", "a binary TextGrid"),
        ("a.TextGrid", SHORT.replace("\n3\n", "\n2\n"), "a size is too small"),
        ("a.TextGrid", SHORT.replace('"bin"', "bin"), "TextGrid:19: .* expected a string"),
        ("a.TextGrid", "hello", "not a valid TextGrid"),
        (
            "a.TextGrid",
            textgrid_text({"words": INTERVALS, "prominence": [(0.5, 0.8, "2")]}, 2),
            "use 0 to 1",
        ),
    ],
    ids=range(15),
)
def test_bad_alignments_are_named(tmp_path, name, text, message):
    with pytest.raises(AvfError, match=message):
        read(tmp_path, name, text)


def test_an_htk_word_of_two_long_phones(tmp_path):
    text = "0 2000000 sil\n2000000 3700000 t two\n3700000 6000000 uw\n6000000 8000000 sil\n"
    assert read(tmp_path, "a.lab", text) == [Word("two", 0.2, 0.6, {})]


def test_a_ctms_channels_are_kept_apart(tmp_path):
    ctm = "clip A 0.1 0.5 one\nclip B 0.2 0.5 two\n"
    assert [w.text for w in read(tmp_path, "a.ctm", ctm, channel=2)] == ["two"]
    with pytest.raises(AvfError, match="channel 1"):
        read(tmp_path, "a.ctm", ctm)
    from_zero = ctm.replace(" A ", " 0 ").replace(" B ", " 1 ")
    assert read(tmp_path, "a.ctm", from_zero, channel=1)[0].text == "one"
    only_b = ctm.splitlines()[1]
    assert read(tmp_path, "a.ctm", only_b) == read(tmp_path, "a.ctm", only_b, channel=2) != []
    with pytest.raises(AvfError, match="'clip channel 2', but none for"):
        read(tmp_path, "a.ctm", only_b, channel=1)


def test_a_fault_in_one_recording_or_speaker_spares_the_others(tmp_path):
    ctm = "clip 1 0.2 0.4 red\nb 1 0.1 0.5 blue\nb 1 0.56 0.3 cup\nc 1 * * <ALT>\n"
    tiers = {"clip - words": RED, "b - words": [(0.1, 0.6, "blue"), (0.56, 0.9, "cup")]}
    for name, text in (("a.ctm", ctm), ("a.TextGrid", praat(tiers))):
        assert read(tmp_path, name, text) == [Word("red", 0.2, 0.6, {})]
        with pytest.raises(AvfError, match="'cup' overlaps"):
            read(tmp_path, name, text, names=["b"])


@pytest.mark.parametrize(
    "text",
    [
        praat({"words": RED, "beats": [(0.4, "H*")]}),
        praat({"words": RED, "phones": [(0, 0.3, "sil"), (0.2, 1, "r")]}),
        praat({"words": RED, "phones": [(0, 5e-05, ""), (5e-05, 1, 'a ""!"" <b> 3')]}),
        praat({"words": [(-0.6, -0.2, "before"), (0, 0.2000001, "sil"), *RED[1:]]}),
        praat({"KAN-MAU": [(0.2, 0.6, "r E d")], "ORT-MAU": RED}),
        praat({"words": RED}).replace("size = 1", "size = 1 ! of 2 tiers"),
        praat({"words": RED}).replace(" = ", "=").replace("\n", "\r"),
    ],
    ids=["old points", "overlap", "exponent", "negative", "WebMAUS", "comment", "typed"],
)
def test_textgrids_are_read_as_praat_reads_them(tmp_path, text):
    assert read(tmp_path, "a.TextGrid", text) == [Word("red", 0.2, 0.6, {})]


@pytest.mark.parametrize(
    "label", ["_", "#", "pau", "[noise]", "{LG}", "<p:>", "!ENTER", "<usb>", "h#", "++UM++"]
)
def test_pauses_and_noises_are_no_words_unless_the_vocabulary_has_them(tmp_path, label):
    text = praat({"words": [(0, 0.2, label), RED[1], (0.6, 1, "<unk>")]})
    assert [word.text for word in read(tmp_path, "a.TextGrid", text)] == ["red", "<unk>"]
    assert read_alignment(tmp_path / "a.TextGrid", [label.lower()])[""][0].text == label


@pytest.mark.parametrize(
    "lines",
    [
        "0 2 sil|2 3 r -80.5 red|3 5 eh -91.0|5 6 d -60.2|6 7 sp -3",
        "0 2 sil -9 SENT-START -9|2 3 r -80.5 red -231.7|3 5 eh -9|5 6 d -91.0|///|2 6 bed",
        "2 3 s2 -1 r -2 red|3 4 s3 -1|4 6 s2 -1 ed -2|6 7 s2 -1 sil -1|7 8 s3 -1",
        "0 2 sil -inf|2 6 red -.5 ; checked",
    ],
    ids=["phones", "scores", "states", "words"],
)
def test_an_htk_file_gives_its_highest_level(tmp_path, lines):
    text = re.sub(r"(?m)^(\d) (\d)", r"\g<1>000000 \g<2>000000", lines.replace("|", "\n"))
    assert read(tmp_path, "a.lab", text) == [Word("red", 0.2, 0.6, {})]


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
