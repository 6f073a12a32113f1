"""Faults that show only when the clips are set side by side."""

import sys
import unicodedata

import numpy as np
import pytest
import soxr

from avf import cli
from avf.corpus.manifest import read_manifest
from avf.corpus.media import read_all_sound
from avf.errors import AvfError
from tests.support import (
    avf,
    checked,
    read_rows,
    spoken,
    table,
    tone,
    write_config,
    write_media,
    write_rows,
)

QUICK = {"noises": "white", "snrs": 10, "final_model": False, "folds": 2}
METHOD = {"recognition": "audio", "prominence": "audio_ff"}


def as_wav(folder, name, narrow=lambda number: False):
    """The corpus as bright 16 kHz sound files, of which some went through 8 kHz."""
    rows, rng = read_rows(folder / f"{name}.csv"), np.random.default_rng(0)
    for number, row in enumerate(rows):
        samples = read_all_sound(str(folder / row.pop("video")))
        samples += abs(samples) * rng.normal(0, 0.3, len(samples))
        if narrow(number):
            samples = soxr.resample(soxr.resample(samples, 16_000, 8000), 8000, 16_000)
        row["audio"] = write_media(folder / f"{row['id']}.wav", samples, codec="pcm_s16le")
    return rows


def config_for(folder, rows, study="recognition", **settings):
    write_rows(folder / "corpus.csv", rows)
    section = QUICK | {"corpus": "corpus.csv", "methods": METHOD[study], **settings}
    return write_config(
        folder, {study: section | ({"repeats": 1} if study == "prominence" else {})}
    )


@pytest.mark.parametrize(("study", "name"), [("recognition", "words"), ("prominence", "sentences")])
def test_one_narrow_file_is_left_out_and_the_rest_keep_their_band(folder, study, name):
    rows = as_wav(folder, name, lambda number: number == 0)
    avf("run", config_for(folder, rows, study))
    (excluded,) = table(folder / "results/excluded.csv").to_dict("records")
    assert (excluded["id"], "ends at 4 kHz" in excluded["reason"]) == (rows[0]["id"], True)
    assert "with sound up to 8 kHz" in (folder / "results/report.html").read_text()


@pytest.mark.parametrize(("study", "name"), [("recognition", "words"), ("prominence", "sentences")])
def test_many_of_each_band_are_named_until_the_config_sets_one(folder, study, name):
    rows = as_wav(folder, name, lambda number: number % 24 < 12)
    for command in ("check", "run"):
        assert "'band: 4000'" in avf(command, config_for(folder, rows, study), ok=False).text
    assert "up to 4 kHz" in avf("check", config_for(folder, rows, study, band=4000)).text


def test_an_upsampled_corpus_has_the_band_of_its_sound(folder):
    config = config_for(folder, as_wav(folder, "words", lambda _: True))
    assert "24 of 24 rows in use" in (text := avf("check", config).text)
    assert "up to 4 kHz" in text


def test_a_copy_in_another_format_is_named_unless_it_is_in_a_group(folder):
    rows = as_wav(folder, "words")
    copy = write_media(folder / "copy.flac", read_all_sound(rows[0]["audio"]) / 2, codec="flac")
    rows.append(rows[0] | {"id": "twin", "audio": copy, "speaker": "s04"})
    for command in ("check", "run"):
        text = avf(command, config_for(folder, rows), ok=False).text
        assert f"twin (copy.flac): the same recording as '{rows[0]['id']}'" in text
    rows[0]["group"] = rows[-1]["group"] = "same"
    avf("check", config_for(folder, rows))


def test_rows_without_one_clear_token_are_left_out(folder):
    rows, word = as_wav(folder, "words"), spoken()[0]
    write_media(rows[0]["audio"], np.pad(tone(1000, 0.3), 8000))
    write_media(rows[8]["audio"], np.r_[word, np.zeros(48_000), word])
    text = avf("check", config_for(folder, rows)).text
    assert f"{rows[0]['id']}: its sound holds a tone and no speech" in text
    assert f"{rows[8]['id']}: it has speech on both sides of a pause" in text


@pytest.fixture
def long(tmp_path):
    """A recording with a word every two seconds."""
    words = [spoken((text,), seed)[0] for seed, text in enumerate(["manima", "manisu"] * 6)]
    write_media(tmp_path / "long.wav", np.hstack([np.pad(w, (0, 32_000 - len(w))) for w in words]))
    lines = [f"long 1 {2 * n + 0.3} 0.4 {'ab'[n % 2]}\n" for n in range(12)]
    (tmp_path / "long.ctm").write_text("".join(lines))
    return tmp_path


def test_a_word_in_two_rows_is_named_or_within_a_group_counted_once(long):
    rows = [
        {"audio": "long.wav", "alignment": "long.ctm", "start": start, "end": start + 6}
        for start in (0, 4, 10, 16)
    ]
    settings = {"vocabulary": ["a", "b"], "split": "utterances"}
    (problem,) = checked(long, rows, **settings).problems
    assert "corpus.csv:3: 'a' at 4.3 s is also in 'long@0'" in problem
    rows[0]["group"] = rows[1]["group"] = "first"
    corpus = checked(long, rows, **settings)
    assert (corpus.problems, list(corpus.left_out)) == ([], ["long@4"])


def test_labelled_rows_may_share_silence_but_not_their_word(long):
    rows = [
        {
            "audio": "long.wav",
            "label": "ab"[n % 2],
            "start": max(2 * n - 0.6, 0),
            "end": 2 * n + 1.9,
        }
        for n in range(12)
    ]
    avf("check", config_for(long, rows, split="utterances"))
    rows[3] |= {"start": 4.1, "end": 5.95}
    rows[2] |= {"start": 3.1, "end": 4.95}
    assert "is also in" in avf("check", config_for(long, rows, split="utterances"), ok=False).text


def test_words_after_the_end_of_the_picture_are_left_out(folder):
    rows = read_rows(folder / "sentences.csv")
    path = str(folder / rows[0]["video"])
    write_media(path, read_all_sound(path), spoken()[1][:10], codec="aac")
    assert checked(folder, rows, "prominence").faults == {
        rows[0]["id"]: "its video ends before its last word"
    }
    assert checked(folder, rows, "prominence", methods="audio_ff").faults == {}


def test_many_clips_that_end_early_stop_the_quick_check(folder):
    rows = read_rows(folder / "sentences.csv")
    for row in rows[: len(rows) // 4]:
        path = str(folder / row["video"])
        write_media(path, read_all_sound(path), spoken()[1][:10], codec="aac")
    assert "more than a tenth" in checked(folder, rows, "prominence").problems[-1]


def test_two_unicode_spellings_are_one_speaker(folder):
    forms = [unicodedata.normalize(form, "José") for form in ("NFC", "NFD")]
    rows = [
        row | {"speaker": forms[n % 2]} for n, row in enumerate(read_rows(folder / "words.csv"))
    ]
    corpus = checked(folder, rows, split="utterances", speakers=forms[1])
    assert [clip.row.speaker for clip in corpus.used] == [forms[0]] * 24


def test_a_lone_quote_between_tabs_is_text(tmp_path):
    texts = ['"Bin blue', 'a 5" nail', '"No," she said', 'at last"']
    lines = [f"{number}.wav\t{text}\tx" for number, text in enumerate([*texts, '"""Saved"" so"'])]
    (tmp_path / "m.tsv").write_text("\n".join(["audio\ttranscript\tspeaker", *lines]))
    manifest = read_manifest(tmp_path / "m.tsv")
    assert [row.transcript for row in manifest.rows] == [*texts, '"Saved" so']


def test_a_huge_file_is_no_manifest(tmp_path):
    with open(tmp_path / "corpus.zip", "wb") as file:
        file.truncate(50 * 10**9)
    with pytest.raises(AvfError, match="not a manifest"):
        read_manifest(tmp_path / "corpus.zip")


def test_windows_gets_one_sentence(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match="does not run on Windows"):
        cli.main()
