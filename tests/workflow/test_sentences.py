"""Whole runs of the sentences study, and its final model."""

import shutil

import numpy as np
import pandas as pd
import pytest

from avf.corpus.alignments import read_alignment
from avf.corpus.media import read_all_sound, read_frames
from avf.corpus.textgrids import textgrid_text
from avf.demo.script import SLOTS
from avf.inference import Transcriber
from tests.support import (
    avf,
    copy_of,
    job_logs,
    manual_code,
    read_rows,
    table,
    write_config,
    write_media,
    write_rows,
)

pytestmark = pytest.mark.xdist_group("sentences")
SECTION = {
    "corpus": "split.csv",
    "split": "manifest",
    "grammar": "demo.jsgf",
    "keywords": list(SLOTS[3]),
    "noises": "white",
    "snrs": -5,
    "epochs": 15,
    "features": {"bands": {"function": "ideas.py:bands", "modality": "audio", "rate": 100}},
    "fusions": {"stack": {"function": "ideas.py:Stack", "streams": ["audio", "robust_video"]}},
    "degradations": {"dropout": 1},
    "methods": ["audio", "two_level", "robust_audio", "robust", "stack"],
}


def words_of(folder, row):
    return read_alignment(folder / row["alignment"])[""]


@pytest.fixture(scope="module")
def finished(corpora, tmp_path_factory):
    """Half of the rows have no word times, and the last, a test row, is cut to 0.2 s."""
    folder = copy_of(corpora, tmp_path_factory.mktemp("sentences"))
    rows = read_rows(folder / "sentences.csv")
    for number, row in enumerate(rows):
        row["fold"] = "test" if number % 4 == 3 else "train"
        if number % 2:
            text = " ".join(word.text for word in words_of(folder, row))
            row |= {"alignment": "", "transcript": f"{text.capitalize()}."}
    rows[0]["fold"] = "test"
    rows[-1] |= {"start": 0.3, "end": 0.5}
    write_rows(folder / "split.csv", rows)
    slots = " ".join(f"({' | '.join(slot)})" for slot in SLOTS)
    (folder / "demo.jsgf").write_text(f"public <sentence> = {slots};")
    (folder / "ideas.py").write_text(manual_code())
    avf("run", write_config(folder, {"sentences": SECTION}))
    return folder


def test_the_tables_follow_from_the_hypotheses(finished):
    rates, found = (
        table(finished / f"results/sentences/{name}.csv") for name in ("error_rates", "hypotheses")
    )
    assert ",".join(rates) == (
        "method,noise,snr,words,wer,ci_low,ci_high,substitutions,deletions,insertions,"
        "sentence_error,keyword_error,degradation"
    )
    assert ",".join(found) == "id,speaker,fold,method,noise,snr,reference,hypothesis,degradation"
    assert set(found.loc[found["hypothesis"] == "", "id"]) == {"s02_0024"}
    said, heard = (
        found[name].str.split(expand=True) for name in ("reference", "hypothesis")
    )  # the slots share no word, so each is right or wrong in its place
    wrong = 100 * (said != heard).assign(wer=lambda each: each.mean(axis=1))
    keys = [found[key] for key in ("method", "noise", "degradation")]
    np.testing.assert_allclose(
        wrong.groupby(keys, sort=False)[["wer", 3]].mean(), rates[["wer", "keyword_error"]]
    )
    np.testing.assert_allclose(rates["deletions"], 100 / 13)
    page = (finished / "results/report.html").read_text()
    assert "Example transcripts" in page and "the grammar demo.jsgf" in page


def test_video_helps_in_noise_and_a_frozen_picture_does_little_harm(finished):
    rates = table(finished / "results/sentences/error_rates.csv")
    wrong = rates.set_index(["degradation", "noise", "method"]).sort_index()["substitutions"]
    assert wrong["none", "clean"].max() < 15
    assert wrong["none", "white", "robust"] < wrong["none", "white", "robust_audio"]
    assert wrong["none", "white", "two_level"] < wrong["none", "white", "audio"]
    assert wrong["dropout=1", "clean", "robust"] < wrong["none", "clean", "robust_audio"] + 5


def test_transcribe_prints_text_and_writes_word_times(finished, tmp_path):
    models = shutil.copytree(finished / "results/models", tmp_path / "moved")
    row = read_rows(finished / "sentences.csv")[4]
    words, clip = words_of(finished, row), str(finished / row["video"])
    (tmp_path / "other").mkdir()
    sounds = [
        write_media(tmp_path / name, read_all_sound(clip)) for name in ("a.wav", "other/a.wav")
    ]
    short = write_media(tmp_path / "short.wav", read_all_sound(clip)[6000:9000])
    done = avf("transcribe", models, *sounds, short, "none.wav", "-o", tmp_path / "out", ok=False)
    text = " ".join(word.text for word in words)
    assert done.stdout.splitlines() == ["file,text", *(f"{s},{text}" for s in sounds), f"{short},"]
    assert "too short for any sentence" in done.stderr and "no such file: none.wav" in done.stderr
    grids = sorted((tmp_path / "out").rglob("a.TextGrid"))
    assert len(grids) == 2
    np.testing.assert_allclose(
        [word[1:3] for word in read_alignment(grids[0])[""]], [w[1:3] for w in words], atol=0.12
    )
    assert Transcriber(models).transcribe(sounds[0]).text == text


def test_a_test_folds_words_and_times_change_none_of_its_hypotheses(finished, tmp_path):
    folder, runs = copy_of(finished, tmp_path), []
    section = SECTION | {"grammar": None, "final_model": False, "degradations": {}}
    section["methods"] = ["two_level", "robust", "stack"]
    config, rows = write_config(folder, {"sentences": section}), read_rows(folder / "split.csv")
    for _ in range(2):
        before = job_logs(folder)
        avf("run", config, "sentences/hypotheses.csv")
        jobs = {job.split("/")[1] for job, _ in job_logs(folder).items() - before.items()}
        runs.append((jobs, table(folder / "results/sentences/hypotheses.csv")))
        for row in rows[3::4]:
            row["transcript"] = "an unheard word on"
        write_rows(folder / "split.csv", rows)
        grid = textgrid_text({"words": [(0.5, 1.2, "ma")]}, 1.5)
        (folder / rows[0]["alignment"]).write_text(grid)
    (first_jobs, first), (second_jobs, second) = runs
    assert first_jobs == {"decode", "tables"} and "train_network" in second_jobs
    assert (first["reference"] != second["reference"]).all()
    pd.testing.assert_series_equal(first["hypothesis"], second["hypothesis"])


def test_lips_alone_learn_from_transcripts_with_a_feature_and_a_sweep(folder):
    rows = read_rows(folder / "sentences.csv")[:24]
    for number, row in enumerate(rows):
        path = str(folder / row["video"])
        write_media(path, frames=np.array([frame for _, frame in read_frames(path)]))
        row["transcript"] = " ".join(word.text for word in words_of(folder, row))
        row |= {"alignment": "", "fold": "train" if number % 6 else "test"}
    write_rows(folder / "lips.csv", rows)
    (folder / "ideas.py").write_text("def rows(clip):\n    return clip.mouths.mean(axis=2)\n")
    section = {"corpus": "lips.csv", "split": "manifest", "noises": [], "epochs": 20}
    section["features"] = {"rows": {"function": "ideas.py:rows", "modality": "video"}}
    section |= {"methods": ["video", "rows_robust"], "sweep": {"mixtures": [1, 2]}}
    avf("run", write_config(folder, {"sentences": section}), "sentences/error_rates.csv")
    rates = table(folder / "results/sentences/error_rates.csv")
    assert list(rates["method"]) == ["video[mixtures=1]", "video[mixtures=2]", "rows_robust"]
    assert rates["wer"].max() < 55  # guessing each slot would give 60
