"""ELAN files, named tiers and ToBI labels."""

import pytest

from avf.corpus.alignments import read_alignment
from avf.corpus.textgrids import Interval, Tier, interval_tier, tiers_text
from avf.corpus.tiers import TierNames
from avf.errors import AvfError

WORDS = [(0.2, 0.5, "Anna"), (0.5, 0.9, "sees"), (1.2, 1.8, "Müller")]


def textgrid(folder, *tiers):
    (folder / "a.TextGrid").write_text(tiers_text(tiers, 2), encoding="utf-8")
    return folder / "a.TextGrid"


def points(name, *marks):
    return Tier(name, True, [Interval(time, time, text, 0) for time, text in marks])


def levels(path, **names):
    (words,) = read_alignment(path, tiers=TierNames(**names)).values()
    return words if isinstance(words, str) else [word.levels.get("prominence") for word in words]


def eaf(folder, more="", origins=(0,), slot_3='TIME_VALUE="900"'):
    times = [
        'TIME_VALUE="200"',
        'TIME_VALUE="500"',
        slot_3,
        'TIME_VALUE="1200"',
        'TIME_VALUE="1800"',
    ]
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" {time}/>' for n, time in enumerate(times))
    words = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="w{n}" TIME_SLOT_REF1="t{n}" '
        f'TIME_SLOT_REF2="t{n + 1}"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        for n, text in ((3, "Müller"), (0, "Anna"), (1, "sees"))
    )
    media = "".join(f'<MEDIA_DESCRIPTOR TIME_ORIGIN="{origin}"/>' for origin in origins)
    (folder / "a.eaf").write_text(
        f'<?xml version="1.0" encoding="UTF-8"?><ANNOTATION_DOCUMENT><HEADER>{media}</HEADER>'
        f'<TIME_ORDER>{slots}</TIME_ORDER><TIER TIER_ID="words@A">{words}</TIER>{more}'
        "</ANNOTATION_DOCUMENT>",
        encoding="utf-8",
    )
    return folder / "a.eaf"


def referring(name, *annotations):
    inner = "".join(
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{name}{n}" ANNOTATION_REF="{parent}">'
        f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
        for n, (parent, text) in enumerate(annotations)
    )
    return f'<TIER TIER_ID="{name}">{inner}</TIER>'


def test_elan_gives_words_by_speaker_and_marks_through_references(tmp_path):
    glosses = referring("gloss", ("w3", "NAME")) + referring("parts", ("w1", "see"), ("w1", "s"))
    path = eaf(tmp_path, glosses + referring("prominence@A", ("gloss0", "1")))
    assert [(w.start, w.end, w.text) for w in read_alignment(path)["A"]] == WORDS
    assert levels(path) == [0, 0, 1]
    assert "no times of its own" in levels(path, words="parts")


def test_elans_media_offset_counts_and_faults_are_named(tmp_path):
    assert read_alignment(eaf(tmp_path, origins=(1500, 1500)))["A"][0].start == 1.7
    with pytest.raises(AvfError, match="different offsets"):
        read_alignment(eaf(tmp_path, origins=(0, 1500)))
    assert "'sees' in tier 'words@A' has no times" in levels(eaf(tmp_path, slot_3=""))
    (tmp_path / "a.eaf").write_text("<ANNOTATION_DOCUMENT><TIER>")
    with pytest.raises(AvfError, match="not a valid ELAN file"):
        read_alignment(tmp_path / "a.eaf")


@pytest.mark.parametrize("name", ["prominence", "Tones"])
def test_a_tobi_label_with_a_star_is_an_accent(tmp_path, name):
    words = interval_tier("words", WORDS)
    marks = [(0.0, "%H"), (0.3, "L+H*"), (0.6, "HiF0"), (0.9, "H-"), (1.15, "L*"), (1.8, "H-H%")]
    assert levels(textgrid(tmp_path, words, points(name, *marks))) == [1, 0, 1]
    spans = interval_tier(name, [(0.55, 0.7, "!H*"), (1.6, 1.8, "L-L%")])
    assert levels(textgrid(tmp_path, words, spans)) == [0, 1, 0]


def test_a_tone_tier_without_tones_is_no_label(tmp_path):
    assert levels(textgrid(tmp_path, interval_tier("words", WORDS), points("tones"))) == [None] * 3


def test_words_far_outside_a_tobi_tiers_labels_have_none(tmp_path):
    words = interval_tier("words", [*WORDS, (9, 9.5, "later")])
    assert levels(textgrid(tmp_path, words, points("tones", (0.3, "H*")))) == [1, 0, 0, None]


def test_a_stray_label_among_tones_is_named(tmp_path):
    marks = points("prominence", (0.3, "H*"), (0.6, "yes"))
    assert "has 'yes'" in levels(textgrid(tmp_path, interval_tier("words", WORDS), marks))


def test_annotators_may_be_named_as_in_elan(tmp_path):
    marks = [interval_tier(f"prominence@{name}", [(0.2, 0.5, "2")]) for name in ("x", "y")]
    (words,) = read_alignment(textgrid(tmp_path, interval_tier("words", WORDS), *marks)).values()
    assert words[0].levels == {"prominence@x": 2, "prominence@y": 2}


def test_named_tiers(tmp_path):
    marks = interval_tier("Akzent", [(0.5, 0.9, "1")])
    path = textgrid(
        tmp_path, interval_tier("A - Wörter", WORDS), marks, points("tones", (0.3, "H*"))
    )
    with pytest.raises(AvfError, match=r"among A - Wörter, Akzent, tones.*--word-tier"):
        read_alignment(path)
    for name in ("wörter", "A - Wörter"):
        assert levels(path, words=name, prominence="akzent") == [0, 1, 0]


def test_marks_that_are_not_wanted_cannot_refuse_a_file(tmp_path):
    marks = interval_tier("prominence", [(0.5, 0.9, "strong")])
    path = textgrid(tmp_path, interval_tier("words", WORDS), marks)
    assert "has 'strong' at 0.5 s" in levels(path)
    assert levels(path, marks_wanted=False) == [None] * 3
