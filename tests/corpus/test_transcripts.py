"""From typed transcripts to aligned words."""

import shutil

import numpy as np
import pytest

from avf.audio.levels import without_rumble
from avf.corpus.aligner import Aligner
from avf.corpus.alignments import read_alignment
from avf.corpus.importers import import_files, import_grid
from avf.corpus.lexicon import english_model_folder
from avf.corpus.media import read_all_sound
from avf.corpus.transcripts import Speller
from avf.errors import AvfError, ClipError
from tests.support import checked, read_rows


def words(text, vocabulary=()):
    return Speller([text], vocabulary).words(text)


def test_transcripts_are_ordinary_text():
    typed = "“Place it in B21,” — don’t! Bin-blue: 2nd, 07; 1,000 (3.5) [laughter] 5% <sil> {LG}"
    said = "place it in b twenty one don't bin blue second zero seven one thousand three point five"
    assert words(typed) == [*said.split(), "five", "percent"]
    assert words("नमस्ते 서울") == ["नमस्ते", "서울"]


def test_words_take_the_dictionarys_spelling():
    assert words("don‘t don`t DONʼT café Wi‑Fi") == ["don't"] * 3 + ["cafe", "wi-fi"]


def test_words_take_the_vocabularys_spelling():
    vocabulary = ["don’t", "X-ray", "café", "21", "1963", "well"]
    typed = "Don't x-ray, x ray, cafe CAFÉ twenty-one 21 1963 well-known"
    expected = "don't x-ray x-ray café café 21 21 1963 well known"
    assert words(typed, vocabulary) == expected.split()
    assert words("résumé resume", ["résumé", "resume"]) == ["résumé", "resume"]


@pytest.mark.parametrize(
    "number", ["$5", "£13.60", "5€", "9:05", "1963", "101", "1/2", "-5", "80s", "3,5", "2027-01-02"]
)
def test_a_number_with_several_readings_is_named(number):
    with pytest.raises(AvfError) as error:
        words(f"it was {number}.")
    assert f"'{number}' can be said in several ways" in str(error.value)


def test_alignments_and_labels_follow_the_same_spelling(folder):
    rows = read_rows(folder / "words.csv")
    spellings = ["don’t", "Don`t,", "x‐ray", "“X-ray”", "xray", "don't"]
    for row, text in zip(rows, spellings * 4, strict=True):
        row["alignment"] = f"{row['id']}.align"
        (folder / row["alignment"]).write_text(f"5000 15000 {text}\n", encoding="utf-8")
    corpus = checked(folder, rows, vocabulary=["don't", "x-ray"])
    assert (corpus.problems, len(corpus.labels)) == ([], 20)
    assert corpus.notes == ["'xray' (4 times) is not the vocabulary's 'x-ray'"]


@pytest.mark.parametrize(
    ("kind", "text", "transcript"),
    [
        (".txt", "Text:  BIN BLUE\nConf:  4\n\nWORD START END\nBIN 0.1 0.3", "BIN BLUE"),
        (".txt", "0 47000 Bin blue.", "Bin blue."),
        (".txt", "a-01 bin [laughter] blue", "bin blue"),
        (".txt", "0 4 7", "0 4 7"),
        (".lab", "4 7 1 9", "4 7 1 9"),
        (".lab", "2 3 times", "2 3 times"),
        (".lab", "2000000 6000000 7", None),
        (".lab", "0 500 sil\n500 800 bin", None),
    ],
)
def test_import_takes_only_the_spoken_words(tmp_path, kind, text, transcript):
    (tmp_path / "a-01.wav").touch()
    (tmp_path / f"a-01{kind}").write_text(text)
    (row,), _ = import_files(tmp_path, "*.wav")
    assert (row.get("transcript"), "alignment" in row) == (transcript, transcript is None)


@pytest.fixture(scope="module")
def sentences(data):
    """Sound and reference words of GRID sentences by all speakers."""
    rows = import_grid(data / "grid")[0]
    rows = rows[:600:60] + rows[600::8]
    return [
        (without_rumble(read_all_sound(str(row["video"]))), read_alignment(row["alignment"])[""])
        for row in rows
    ]


def texts(timed):
    return [word.text for word in timed]


def aligner_for(sentences, **options):
    lexicon = Speller([" ".join(texts(timed)) for _, timed in sentences], **options).lexicon
    return lexicon, Aligner(lexicon)


def is_named(aligner, samples, timed):
    try:
        aligner.align(samples, texts(timed))
    except ClipError:
        return True
    return False


def test_wrong_and_partial_transcripts_are_named_and_right_ones_are_not(sentences):
    lexicon, aligner = aligner_for(sentences)
    pairs = list(zip(sentences, sentences[13:] + sentences[:13], strict=True))
    assert not any(is_named(aligner, *own) for own in sentences)
    assert np.mean([is_named(aligner, own[0], other[1]) for own, other in pairs]) >= 0.9
    for (samples, timed), (other, _) in pairs[::5]:
        before = other * samples.std() / other.std()
        assert is_named(aligner, np.r_[before, samples], timed)
    assert not is_named(Aligner(lexicon, verify=False), np.r_[before, samples], timed)


def test_a_dictionary_may_have_stress_digits_and_comments(sentences, tmp_path):
    (tmp_path / "my.dict").write_text(";;; mine\nBIN  B IH1 N # a box\nblue 0.99 B L UW1\n")
    samples, timed = sentences[0]
    lexicon, own = aligner_for(sentences[:1], dictionary=str(tmp_path / "my.dict"))
    assert lexicon["bin"] == ["B IH1 N"]
    assert own.align(samples, texts(timed)) == aligner_for(sentences[:1])[1].align(
        samples, texts(timed)
    )


@pytest.mark.parametrize("setting", ["-frate 125", "-samprate 32000"])
def test_the_models_own_rates_are_used(sentences, tmp_path, setting):
    model = shutil.copytree(english_model_folder() / "en-us", tmp_path / "model")
    with open(model / "feat.params", "a") as file:
        file.write(f"{setting}\n")
    samples, timed = sentences[0]
    aligned = Aligner(aligner_for(sentences[:1])[0], str(model)).align(samples, texts(timed))
    assert [word.end for word in aligned] == pytest.approx([word.end for word in timed], abs=0.06)
