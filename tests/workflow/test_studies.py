"""Whole runs: protocols, modalities, the user's own features, and installation."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from avf.archive import Archive
from avf.corpus.alignments import read_alignment
from avf.corpus.importers import import_grid
from avf.corpus.items import Items
from avf.corpus.media import read_all_sound, read_frames
from avf.corpus.probing import probe
from avf.corpus.textgrids import textgrid_text
from avf.demo.script import VOCABULARY
from avf.evaluation.metrics import area_under, roc
from avf.inference import Recognizer
from avf.recognition.tokens import Tokens
from tests.support import (
    AVF,
    ROOT,
    avf,
    demo_rows,
    manual_code,
    read_rows,
    table,
    tables_of,
    write_config,
    write_media,
    write_rows,
)

QUICK = {"noises": [], "final_model": False}
LIPS = {"rate": 50, "components": 3, "modality": "video"}


def relabel(path, choose):
    words = [(w.start, w.end, w.text) for w in read_alignment(path)[""]]
    path.write_text(
        textgrid_text({"words": words, "prominence": [(*w[:2], choose()) for w in words]}, 0)
    )


def test_changing_a_test_folds_labels_changes_none_of_its_scores(folder):
    rng, shared = np.random.default_rng(0), QUICK | {"split": "manifest"}
    shared["features"] = {"bands": {"function": "ideas.py:bands", "modality": "audio", "rate": 100}}
    words = [
        row | {"fold": "test" if row["speaker"] == "s04" else "train"}
        for row in read_rows(folder / "words.csv")
    ]
    sentences = [
        row | {"fold": "train" if i % 4 else "test"}
        for i, row in enumerate(read_rows(folder / "sentences.csv"))
    ]
    config = {
        "recognition": shared
        | {
            "corpus": "words.csv",
            "tau": [0, 3],
            "epochs": 3,
            "fusions": {"mine": {"function": "ideas.py:Stack", "streams": ["ei", "robust_audio"]}},
            "methods": ["li", "two_level", "robust", "mine", "bands_robust"],
        },
        "prominence": shared
        | {
            "corpus": "sentences.csv",
            "fusions": {"mine": {"function": "ideas.py:Stack", "streams": ["nose", "bands"]}},
            "methods": ["av_fldf_extended_weighted", "av_learned", "mine", "bands_learned"],
        },
    }
    (folder / "ideas.py").write_text(manual_code())
    write_rows(folder / "sentences.csv", sentences)
    seen = []
    for _ in range(2):
        write_rows(folder / "words.csv", words)
        avf("run", write_config(folder, config), *tables_of(*config), "prominence/scores.parquet")
        scores = sorted(
            Archive(p)["values"][-6:].tobytes()
            for p in folder.glob("results/avf-work/recognition/score*/**/*.npz")
        )
        seen.append(
            (
                scores,
                table(folder / "results/recognition/predictions.csv"),
                pd.read_parquet(folder / "results/prominence/scores.parquet"),
            )
        )
        for row, other in zip(words[-6:], [row["label"] for row in words[:6]][::-1], strict=True):
            row["label"] = other
        for row in sentences[::4]:
            relabel(folder / row["alignment"], lambda: str(rng.integers(2)))
    assert len(seen[0][0]) == 9
    assert seen[0][0] == seen[1][0]
    for before, after in zip(seen[0][1:], seen[1][1:], strict=True):
        assert (before["label"] != after["label"]).any()
        pd.testing.assert_frame_equal(
            before.drop(columns="label"), after.drop(columns="label"), check_exact=True
        )


def test_rows_without_labels_are_measured_and_scored(folder):
    rows, truth = read_rows(folder / "sentences.csv"), []
    for row in rows[::4]:
        words = read_alignment(folder / row["alignment"])[""]
        truth += [np.mean(list(word.levels.values())) > 1.5 for word in words]
        tier = [(word.start, word.end, word.text) for word in words]
        (folder / row["alignment"]).write_text(textgrid_text({"words": tier}, 0))
    section = {"corpus": "sentences.csv", "noises": [], "repeats": 2, "methods": "audio_learned"}
    targets = [f"prominence/{name}" for name in ("words.csv", "predictions.csv", "scores.parquet")]
    done = avf("run", write_config(folder, {"prominence": section}), *targets)
    assert "12 rows have no prominence labels" in done.text
    words, predictions = (table(folder / "results" / name, na_values="") for name in targets[:2])
    unlabelled = {row["id"] for row in rows[::4]}
    assert set(words.loc[words["label"].isna(), "id"]) == set(predictions["id"]) == unlabelled
    assert not unlabelled & set(pd.read_parquet(folder / "results" / targets[2])["id"])
    assert area_under(*roc(predictions["probability"].to_numpy(), np.array(truth))) > 0.8
    avf("measure", folder / "sentences.csv", "-o", folder / "measured.csv")
    measured = table(folder / "measured.csv", na_values="")
    heard = [name for name in measured if not name.endswith("movement")]
    pd.testing.assert_frame_equal(words[heard], measured[heard], atol=0.001)


def test_audio_only_and_published(folder):
    for name in ("words", "sentences"):
        rows = read_rows(folder / f"{name}.csv")
        for row in rows:
            row["audio"] = write_media(
                folder / f"{row['id']}.wav",
                read_all_sound(str(folder / row.pop("video"))),
                rate=8000,
            )
        write_rows(folder / f"{name}.csv", rows)
    config = {
        "protocol": "published",
        "recognition": {"corpus": "words.csv", "folds": 2, "noises": "pink", "snrs": 0}
        | {"epochs": 15},
        "prominence": QUICK | {"corpus": "sentences.csv", "split": "speakers", "folds": 2},
    }
    avf("run", write_config(folder, config))
    rates, detection = (
        table(folder / "results" / name)
        for name in ("recognition/error_rates.csv", "prominence/detection.csv")
    )
    assert set(rates["method"]) == {"audio", "robust"}
    assert (len(detection), set(detection["words"])) == (6, {288})
    assert rates["error"].iloc[0] < 30
    assert detection["eer"].max() < 40
    page = (folder / "results/report.html").read_text()
    assert "Tuned on the test data" in page
    assert "What video adds" not in page
    assert Recognizer(folder / "results").recognize(folder / "s01_manima_1.wav").word == "manima"


@pytest.mark.parametrize("framing", ["mouth", "cropped"])
def test_video_only_in_the_other_framings(tmp_path, framing):
    rows = demo_rows(tmp_path, "recognition", 2, framing, words=3, takes=12)
    for row in rows:
        path = str(tmp_path / row["video"])
        write_media(path, frames=np.array([frame for _, frame in read_frames(path)]))
    write_rows(tmp_path / "m.csv", rows)
    section = {
        "corpus": "m.csv",
        "framing": framing,
        "split": "utterances",
        "folds": 2,
        "final_model": False,
        "snrs": 0,
        "epochs": 15,
    }
    avf("run", write_config(tmp_path, {"recognition": section}), "recognition/error_rates.csv")
    rates = table(tmp_path / "results/recognition/error_rates.csv")
    assert (set(rates["method"]), len(rates)) == ({"video", "robust"}, 10)
    assert rates["error"].max() < 45  # chance is 67


def test_stored_features_are_a_stream_and_have_results_in_noise_only_as_video(folder):
    rng, config = np.random.default_rng(0), {}
    for study, name in (("recognition", "words"), ("prominence", "sentences")):
        rows = read_rows(folder / f"{name}.csv")
        for row in rows:
            times = np.arange(round(50 * probe(str(folder / row["video"])).duration)) / 50
            values = rng.normal(size=(len(times), 8))
            if study == "recognition":
                values[:, VOCABULARY.index(row["label"])] += 40 * times
            for word in read_alignment(folder / row["alignment"])[""] if "alignment" in row else ():
                values[(times > word.start) & (times < word.end)] += 2 * sum(word.levels.values())
            np.save(folder / f"{row['id']}.npy", values)
            row["net"] = row["lips"] = f"{row['id']}.npy"
        write_rows(folder / f"{name}.csv", rows)
        config[study] = QUICK | {
            "corpus": f"{name}.csv",
            "folds": 2,
            "features": {"net": {"rate": 50, "components": 3}, "lips": LIPS},
            "noises": "white",
            "snrs": 0,
        }
    config["recognition"]["methods"] = ["audio", "net", "net_li", "net_ei", "lips"]
    config["prominence"] |= {
        "methods": ["audio_ff", "net", "net_audio_fldf", "lips"],
        "repeats": 2,
        "speakers": "s01",
    }
    assert "cannot hear noise" in avf("run", write_config(folder, config)).text
    for study, name, value, audio, most in (
        ("recognition", "error_rates", "error", "audio", 15),
        ("prominence", "detection", "eer", "audio_ff", 10),
    ):
        rates, means, comparisons, differences = (
            table(folder / f"results/{study}/{own}.csv", na_values=[""])
            for own in (name, "means", "comparisons", "differences")
        )
        assert rates.loc[rates["method"] != audio, value].max() < most
        assert set(rates.loc[rates["noise"] == "white", "method"]) == {audio, "lips"}
        assert set(means["method"]) == {audio, "lips"}
        assert set(differences.query("noise == 'white'")["method"]) == {audio, "lips"}
        shared = comparisons.set_index(["method", "baseline"])["conditions"]
        assert (shared["net", audio], shared["lips", audio]) == (1, 2)
    scores = pd.read_parquet(folder / "results/prominence/scores.parquet")
    assert set(scores.loc[scores["method"] == "net", "noise"]) == {"clean"}
    assert (folder / "results/report.html").read_text().count("Tested on clean speech only") == 2


@pytest.mark.parametrize(("split", "shifted"), [("utterances", False), ("speakers", True)])
def test_the_final_model_is_trained_as_the_tested_ones_were(split, shifted):
    folds = list("1122" if split == "speakers" else "1212")
    numbers = [np.zeros(4)] * 6
    items = Items(*(np.array(list(text)) for text in ("abcd", "xxyy", "abcd", folds)), *numbers)
    tokens = Tokens(items, [], ["1", "2"])
    assert [tokens.has_unseen_speakers(fold) for fold in ("1", "2", None)] == [shifted] * 3


def test_transcripts_are_aligned_within_the_workflow(data, tmp_path):
    rows = import_grid(data / "grid")[0][:600:15]
    write_rows(tmp_path / "m.csv", [row | {"alignment": ""} for row in rows])
    section = {
        "corpus": "m.csv",
        "vocabulary": ["Bin", "lay", "place", "set"],
        "split": "utterances",
        "methods": "audio",
    }
    avf(
        "run",
        write_config(tmp_path, {"recognition": QUICK | section}),
        "recognition/predictions.csv",
    )
    found = table(tmp_path / "results/recognition/predictions.csv")
    assert (found["label"] == found["predicted"]).mean() > 0.9
    assert (
        np.median(abs(found["end"] - [read_alignment(row["alignment"])[""][0].end for row in rows]))
        < 0.03
    )


def test_a_wheel_runs_read_only_from_anywhere_and_writes_only_its_output(tmp_path):
    uv, site, home = (
        shutil.which("uv", path=os.path.dirname(AVF)),
        tmp_path / "site packages",
        tmp_path / "my files",
    )
    subprocess.run([uv, "build", "--quiet", "--wheel", "-o", tmp_path, ROOT], check=True)
    subprocess.run(
        [
            uv,
            "pip",
            "install",
            "--quiet",
            "--python",
            sys.executable,
            "--no-deps",
            "--target",
            site,
            *tmp_path.glob("*.whl"),
        ],
        check=True,
    )
    installed = set(site.rglob("*"))
    home.mkdir()
    options = {
        "cwd": home,
        "env": os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"},
    }
    avf("init", "x", **options)
    assert "demo_speaker" in avf("run", "x/config.yaml", "--dry-run", **options).text
    section = {
        "corpus": "demo",
        "demo": {"speakers": 1, "sentences": 24},
        "repeats": 1,
        "methods": "audio_ff",
    }
    write_config(home / "x", {"prominence": QUICK | section})
    assert "exists already" in avf("init", "x", ok=False, **options).text
    assert (
        avf("run", "x/config.yaml", **options).stdout.splitlines()[-1]
        == f"Report: {home}/x/results/report.html"
    )
    assert [sorted(path.name for path in own.iterdir()) for own in (home, home / "x")] == [
        ["x"],
        ["config.yaml", "results"],
    ]
    assert set(site.rglob("*")) == installed


def test_plain_snakemake_takes_another_config_without_merging(folder):
    config = write_config(
        folder, {"prominence": {"corpus": "sentences.csv", "methods": "video_ff"}}
    )
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "--cores",
        "all",
        "--dry-run",
        "--configfile",
        config,
    ]
    planned = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "prominence_classify" in planned
    assert "recognition" not in planned.replace(str(folder), "")
