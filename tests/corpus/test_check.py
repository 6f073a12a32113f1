"""The quick check, and the commands that make and check manifests."""

import shutil

import numpy as np
import pytest

from avf.commands.check import check_config
from avf.corpus import batches
from avf.corpus import rows as row_checks
from avf.corpus.alignments import read_alignment
from avf.corpus.importers import import_files, import_grid
from avf.corpus.manifest import read_manifest
from avf.corpus.mix_ups import misfiled_alignments
from avf.corpus.textgrids import textgrid_text
from avf.errors import AvfError
from tests.support import (
    avf,
    checked,
    read_rows,
    spoken,
    write_config,
    write_media,
    write_rows,
)


def assert_named(lines, *causes):
    assert [cause for cause in causes if not any(cause in line for line in lines)] == [], lines


def test_all_problems_are_listed_in_one_go(folder):
    rows = read_rows(folder / "words.csv")
    shutil.copy(folder / rows[0]["video"], folder / "copy.mp4")
    rows[1]["label"] = "rare"
    rows += [
        rows[2],
        rows[3] | {"id": "lost", "video": "lost.mp4"},
        rows[0] | {"id": "twin", "video": "copy.mp4"},
    ]
    checked(folder, rows, folds=5)
    text = avf("run", folder / "config.yaml", ok=False).text
    causes = (
        "corpus.csv:26: duplicate id",
        "corpus.csv:27: no such file",
        "corpus.csv:28: the same recording as",
    )
    assert_named(
        text.splitlines(), *causes, "'rare' occurs only in fold", "5 folds, but only 4 speakers"
    )
    assert not list(folder.glob("results/**/*.npz"))


def test_one_word_is_no_vocabulary_and_case_makes_no_new_word(folder):
    rows = read_rows(folder / "words.csv")
    assert_named(checked(folder, rows, vocabulary=["manima"]).problems, "two words or more")
    rows[0]["label"] = rows[0]["label"].title()
    corpus = checked(folder, rows)
    assert (corpus.problems, len(corpus.vocabulary)) == ([], 3)


def test_a_row_without_a_needed_modality_is_left_out(folder):
    write_media(folder / "sound.wav", spoken()[0])
    rows = [
        *read_rows(folder / "words.csv"),
        {"id": "blind", "speaker": "s01", "audio": "sound.wav", "label": "manima"},
    ]
    assert checked(folder, rows).left_out == {"blind": "has no video, which the methods need"}
    assert checked(folder, rows, methods=["audio"]).left_out == {}


def test_times_and_lengths_that_do_not_fit_are_named(folder, monkeypatch):
    rows = read_rows(folder / "sentences.csv")
    (folder / "late.align").write_text("0 250000 same\n")
    write_media(folder / "short.wav", spoken()[0])
    rows[0]["alignment"], rows[1]["audio"], rows[2]["end"] = "late.align", "short.wav", 60
    rows[3]["alignment"], rows[4]["channel"] = rows[30]["alignment"], 2
    causes = (
        "past the recording's end",
        "give audio_offset",
        "start or end lies past",
        "speaker s02",
        "has only 1",
    )
    assert_named(checked(folder, rows, "prominence").problems, *causes)
    for limit, message in (("MAX_SECONDS", "the limits are"), ("MAX_SIDE", "over the limit")):
        monkeypatch.setattr(row_checks, limit, 1)
        assert_named(checked(folder, rows[5:], "prominence").problems, message)


def test_audio_offset_puts_separate_sound_on_the_videos_clock(folder):
    rows = read_rows(folder / "words.csv")
    write_media(folder / "late.wav", spoken()[0][3200:])
    rows[0] |= {"audio": "late.wav", "audio_offset": 0.2, "start": 0.1, "end": 0.9}
    clip = next(clip for clip in checked(folder, rows).used if clip.row.audio)
    assert [clip.sound.start, clip.sound.end] == pytest.approx([-0.1, 0.7])


def test_words_outside_the_audio_shared_sound_and_anothers_tier_are_named(folder):
    rows = read_rows(folder / "sentences.csv")
    write_media(folder / "short.wav", spoken()[0])
    write_media(folder / "long.wav", np.tile(spoken()[0], 4))
    for row, audio in zip(rows, ("short.wav", "long.wav", "long.wav"), strict=False):
        row |= {"audio": audio, "audio_offset": 0}
    path = folder / rows[3]["alignment"]
    path.write_text(path.read_text().replace('"words"', '"s02 - words"'))
    causes = ("outside the audio file", "the same recording as", "has words for 's02'")
    assert_named(checked(folder, rows, "prominence").problems, *causes)


def test_digits_match_transcripts_and_stray_labels_are_listed(folder):
    rows = read_rows(folder / "words.csv")
    for number, row in enumerate(rows[1:]):
        row["transcript"] = "12"[number % 2]
    corpus = checked(folder, rows, vocabulary=["1", "2"])
    assert (corpus.problems, list(corpus.left_out)) == ([], [rows[0]["id"]])


def test_groups_stay_on_one_side(folder):
    rows = [
        row | {"group": row["speaker"] + row["label"]} for row in read_rows(folder / "words.csv")
    ]
    fold = checked(folder, rows, split="utterances").fold
    assert all(fold[name] == fold[name[:-1] + "1"] for name in fold)
    rows = [row | {"fold": row["id"][-1]} for row in rows]
    assert_named(checked(folder, rows, split="manifest").problems, "spans several folds")


@pytest.mark.parametrize(
    ("levels", "reason"), [("000", "too few prominent words"), ("030", "agree at κ")]
)
def test_speakers_without_usable_labels_are_left_out_and_listed(folder, levels, reason):
    rows = read_rows(folder / "sentences.csv")
    for row in rows[24:]:
        words = [(w.start, w.end, w.text) for w in read_alignment(folder / row["alignment"])[""]]
        marks = {f"prominence-{i}": [(*words[0][:2], level)] for i, level in enumerate(levels)}
        (folder / row["alignment"]).write_text(textgrid_text({"words": words} | marks, 0))
    corpus = checked(folder, rows, "prominence")
    assert corpus.problems == []
    assert set(corpus.left_out) == {row["id"] for row in rows[24:]}
    assert_named(corpus.left_out.values(), reason)


def test_own_features_must_fit_their_utterance(folder):
    rows = [row | {"net": "net.npy"} for row in read_rows(folder / "words.csv")]
    np.save(folder / "net.npy", np.ones((500, 3)))
    assert_named(
        checked(folder, rows, features={"net": {"rate": 50}}).problems,
        "500 frames at 50 Hz last 10.00 s",
    )
    np.save(folder / "net.npy", np.array([{}]))
    assert_named(
        checked(folder, rows, features={"net": {"rate": 50}}).problems, "not an .npy array"
    )


def test_check_decodes_and_sums_up(folder):
    rows = read_rows(folder / "words.csv")
    write_media(folder / rows[0]["video"], 0 * spoken()[0], spoken()[1], codec="aac")
    checked(folder, rows)
    text = avf("check", folder / "config.yaml").text
    assert_named(
        text.splitlines(),
        "is silent",
        "23 of 24 rows in use, 4 speakers",
        "11 methods × 25 conditions",
    )
    assert not (folder / "results").exists()


def test_import_files_reads_names_and_companions(tmp_path):
    for name in ("007_José_1.wav", "no_b_2.WAV", "._no_b_2.wav", "odd.wav", "no_b_2.TextGrid"):
        (tmp_path / name).touch()
    (tmp_path / "007_José_1.txt").write_text("Double\noh seven")
    arguments = (
        "import",
        "files",
        tmp_path,
        "--pattern",
        "{label}_{speaker}_{take}.wav",
        "-o",
        tmp_path / "out/m.csv",
    )
    assert "1 files do not fit" in avf(*arguments).text
    first, second = read_rows(tmp_path / "out/m.csv")
    assert (first["label"], first["speaker"], first["transcript"]) == (
        "007",
        "José",
        "Double oh seven",
    )
    assert (second["audio"], second["alignment"]) == ("../no_b_2.WAV", "../no_b_2.TextGrid")
    (tmp_path / "out/m.csv").write_text("edited")
    assert "exists already" in avf(*arguments, ok=False).text
    with pytest.raises(AvfError, match="in two ways"):
        import_files(tmp_path, "{label}_{speaker}.wav")


def test_import_grid_matches_alignments_by_file_names(tmp_path):
    for speaker, filed_under, names in (
        ("s1", "s2", "bbaf2n lwiz9s pgat1a"),
        ("s2", "s1", "bbaf2n srbb4p swwc5s"),
    ):
        for name in names.split():
            for path in (
                f"{speaker}/video/{name}.mpg",
                f"align/{filed_under}/{name}.align",
                f"audio/{speaker}/{name}.wav",
            ):
                (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / path).touch()
    rows, notes = import_grid(tmp_path)
    listed = read_manifest(write_rows(tmp_path / "m.csv", rows)).rows
    assert [certain for _, certain in misfiled_alignments(listed)] == [False, False]
    assert [row["alignment"].parent.name for row in rows] == ["s2"] * 3 + ["s1"] * 3
    assert (rows[1]["transcript"], len(notes), "audio" in rows[0]) == (
        "lay white in z nine soon",
        2,
        False,
    )


def test_grid_originals_import_and_only_the_corrupt_clip_is_named(data, face_model, tmp_path):
    avf("import", "grid", data / "grid-originals", "-o", tmp_path / "grid.csv")
    rows = [row | {"label": "ab"[i % 2]} for i, row in enumerate(read_rows(tmp_path / "grid.csv"))]
    write_rows(tmp_path / "grid.csv", rows)
    config = write_config(
        tmp_path, {"face_model": face_model, "recognition": {"corpus": "grid.csv", "folds": 2}}
    )
    text = avf("check", config, ok=False).text
    assert_named(
        text.splitlines(), "s4-bbaf2a: bbaf2a.mpg is corrupt", "1 of 6 clips cannot be used"
    )


def test_align_finds_grids_word_boundaries_and_names_unknown_words(data, tmp_path):
    rows = [row for row in import_grid(data / "grid")[0] if row["speaker"] != "s1"][::4]
    rows[0] |= {
        "id": "../up",
        "transcript": rows[0]["transcript"].title().replace("Two", "2,") + "!",
    }
    odd = rows[1] | {
        "id": "odd",
        "transcript": rows[1]["transcript"].replace("bin", "binx").replace("lay", "binx"),
    }
    arguments = ("align", write_rows(tmp_path / "m.csv", [*rows, odd]), "-o", tmp_path / "out")
    assert_named(
        avf(*arguments, ok=False).text.splitlines(),
        "'binx' is not in the dictionary",
        "--dictionary",
    )
    errors = []
    for row in rows:
        ours = read_alignment(tmp_path / "out" / f"{row['id'].replace('/', '%2F')}.TextGrid")[""]
        errors += [
            np.subtract(a[1:3], b[1:3])
            for a, b in zip(ours, read_alignment(row["alignment"])[""], strict=True)
        ]
    assert (np.abs(errors) <= 0.0501).mean() >= 0.85
    (tmp_path / "more.dict").write_text("BINX B IH N\n")
    write_rows(tmp_path / "m.csv", [rows[-1], odd])
    avf(*arguments, "--dictionary", tmp_path / "more.dict")
    assert read_alignment(tmp_path / "out/odd.TextGrid")[""][0].text == "binx"


def test_a_check_on_all_cores_finds_what_one_core_finds(folder, monkeypatch, capsys):
    rows = read_rows(folder / "words.csv")
    write_media(folder / "silent.wav", np.zeros(16_000))
    rows[17] |= {"audio": "silent.wav", "video": ""}
    checked(folder, rows, methods=["audio"])
    said = []
    for work in (1000, 2):
        monkeypatch.setattr(batches, "BATCH_WORK", work)
        check_config(folder / "config.yaml", quick=False)
        said.append(capsys.readouterr())
    assert said[0].out == said[1].out and "23 of 24 rows in use" in said[0].out
    assert all("silent.wav is silent" in each.err for each in said)
