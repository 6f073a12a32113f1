"""JSGF files, transcripts as people type them, and what the quick check names."""

import math
from itertools import product

import pocketsphinx
import pytest

from avf.errors import AvfError
from avf.sentences.jsgf import read_grammar
from avf.sentences.spelling import words_in
from tests.support import checked, read_rows

HEAD = "#JSGF V1.0;\ngrammar test;\n"
SLOTS = "(same|mune) (bada|fine|nobe) (on|in) (be|de|fa|su) (nume|sebo|din) (ma|sun)"


def grammar(folder, text):
    (folder / "g.jsgf").write_bytes(text.encode())
    return read_grammar(folder / "g.jsgf")


@pytest.mark.parametrize(
    "rules",
    [
        "public <s> = a [b] (c | a b);",
        "<x> = a | b c; public <s> = <x>+ c;",
        "public <s> = a (b | c)* a;",
        "public <s> = a <t>; <t> = b | c <t>;",
        "public <s> = /3/ a {tag} | /1/ b <NULL> c; // a comment",
    ],
)
def test_the_same_sentences_as_pocketsphinx_reads(tmp_path, rules):
    ours, parser = (
        grammar(tmp_path, f"{HEAD}{rules}\n"),
        pocketsphinx.Jsgf(str(tmp_path / "g.jsgf")),
    )
    theirs = parser.build_fsg(parser.get_rule("test.s"), pocketsphinx.LogMath(), 1.0)
    sentences = [words for count in range(1, 6) for words in product("abc", repeat=count)]
    accepted = [words for words in sentences if ours.departure(words) is None]
    assert accepted and accepted == [words for words in sentences if theirs.accept(" ".join(words))]


def test_a_grammar_as_people_save_it(tmp_path):
    text = '\ufeff/* ü */\r\n<Ort> = "New York" | Köln;\r\npublic <s> = /3/ Nach <my.Ort> | /1/ 2;'
    graph = grammar(tmp_path, text)
    assert graph.words == ["2", "köln", "nach", "new", "york"]
    assert graph.departure(words_in("Nach New York!")) is None
    assert [graph.departure(words) for words in (["nach"], ["nach", "york"], ["york"])] == [1, 1, 0]
    assert {arc.word: arc.log_chance for arc in graph.arcs}["2"] == pytest.approx(math.log(0.25))


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("<a> = x\npublic <s> = <a>;", "g.jsgf:4: not JSGF: '=' is out of place"),
        ("public <s> = (a | b;", "g.jsgf:3: not JSGF: ';'"),
        ("public <s> = a", "ends within a rule"),
        ("<digit> = a;\npublic <s> = <digits>;", "g.jsgf:4: there is no rule <digits>.*'digit'"),
        ("public <s> = <s> a | b;", "only as its last part"),
        ("public <s> = " + "(" * 500 + "a" + ")" * 500 + ";", "nested too deeply"),
        ("<s> = a;", "no rule is public"),
        ("public <s> = a;\n<s> = b;", "g.jsgf:4: the rule <s> is there twice"),
        ("import <other.*>;", "imports are not followed"),
    ],
)
def test_a_broken_grammar_is_named_with_its_line(tmp_path, rules, message):
    with pytest.raises(AvfError, match=message):
        grammar(tmp_path, HEAD + rules)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Don’t,” she said [coughs] — twice...ok?", "don't she said twice ok"),
        (
            "5-year-old, 1990's: 1,234.56 3.5mm col·lecció",
            "5-year-old 1990's 1,234.56 3.5mm col·lecció",
        ),
        ("¿Dónde está 3,5? Straße", "dónde está 3,5 straße"),
        ("один,два; नमस्ते। 一、二。", "один два नमस्ते 一 二"),
        (
            "9,2,1 -5% 1,250.Then Wi‑Fi \u200e İki مرحبا،كيف",
            "9 2 1 -5 % 1,250 then wi-fi iki مرحبا كيف",
        ),
    ],
)
def test_words_in_any_language(text, words):
    assert words_in(text) == words.split()


@pytest.fixture
def rows(folder):
    return read_rows(folder / "sentences.csv")


def problems_of(folder, rows, rules=None, **settings):
    if rules:
        (folder / "g.jsgf").write_text(f"public <s> = {rules};")
        settings["grammar"] = "g.jsgf"
    corpus = checked(folder, rows, "sentences", **settings)
    return "\n".join(corpus.problems), "\n".join(corpus.notes)


def typed(row, text):
    return row | {"alignment": "", "transcript": text}


def test_the_check_names_what_the_grammar_and_the_corpus_disagree_on(folder, rows):
    assert problems_of(folder, rows, SLOTS) == ("", "")
    problems, _ = problems_of(folder, rows, f"{SLOTS} [please]")
    assert (
        "sentences.grammar: no row has these words of g.jsgf" in problems and "please" in problems
    )
    assert (
        "please" in problems_of(folder, rows, f"{SLOTS} [please]", sweep={"grammar": ["null"]})[0]
    )
    rows[0] = typed(rows[0], "Same fine on be din ma, 2.")
    rows[1] = typed(rows[1], "same on")
    problems, _ = problems_of(folder, rows, f"{SLOTS} [two]")
    assert "corpus.csv:3: not a sentence of g.jsgf: 'on' cannot follow 'same'" in problems
    assert "'two' occurs only in fold" in problems and "corpus.csv:2" not in problems
    problems, notes = problems_of(folder, rows, keywords=["Be", "bee"])
    assert not problems and "('2'), so they will count as errors" in notes and "'bee'" in notes


def test_the_check_names_a_vocabulary_that_whole_word_models_cannot_learn(folder, rows):
    many = [typed(row, " ".join(f"w{n}x{k}" for k in range(11))) for n, row in enumerate(rows)]
    assert (
        "528 different words, and the limit for whole-word models is 500"
        in problems_of(folder, many)[0]
    )
    assert "need each word several times" in problems_of(folder, many[::2])[0]
    assert (
        "no alignment, and no transcript"
        in problems_of(folder, [typed(rows[0], "..."), *rows[1:]])[0]
    )
