"""Users' features, fusions, degradations and sweeps in whole runs, with the manual's examples."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

from tests.support import avf, copy_of, job_logs, manual_blocks, manual_code, table, write_config

pytestmark = pytest.mark.xdist_group("ideas")
EXAMPLES = [yaml.safe_load(block) for block in manual_blocks("yaml")]
(WHISPER,) = (example for example in EXAMPLES if "whisper" in example.get("features", ()))
MANUAL = {key: value for each in EXAMPLES if each is not WHISPER for key, value in each.items()}
QUICK = {"noises": "white", "snrs": 0, "final_model": False}
WORDS = QUICK | {"corpus": "words.csv", "folds": 2, "speakers": ["s01", "s02", "s03"]}
COPIES = """
from avf.recognition.weights import AdaptiveWeights as Paper
from helper import total

def product(scores):
    return total(scores)

def same(clip, level, rng):
    return clip
"""
HELPER = "def total(scores):\n    return scores.sum(axis=0)\n"


def section(**changes):
    copies = {"paper": {"function": "ideas.py:Paper", "streams": ["audio", "video"]}}
    copies["alone"] = {"function": "ideas.py:product", "streams": "video"}
    methods = ["video", "li", "best_of", "stack", "paper", "alone"]
    return WORDS | MANUAL | {"fusions": MANUAL["fusions"] | copies, "methods": methods} | changes


def write_code(folder):
    (folder / "ideas.py").write_text(manual_code() + COPIES)
    (folder / "helper.py").write_text(HELPER)


def run(folder, settings, *targets, study="recognition", **options):
    """The jobs that ran."""
    before = job_logs(folder)
    avf("run", write_config(folder, {study: settings}), *targets, **options)
    return sorted(job for job, _ in job_logs(folder).items() - before.items())


def rows_of(frame, name, column="method"):
    rows = frame[frame[column] == name].drop(columns=column).reset_index(drop=True)
    assert len(rows)
    return rows


@pytest.fixture(scope="module")
def finished(corpora, tmp_path_factory):
    folder = copy_of(corpora, tmp_path_factory.mktemp("ideas"))
    write_code(folder)
    run(folder, section(), "all", "recognition/scores.parquet")
    return folder


@pytest.fixture
def study(finished, tmp_path):
    return copy_of(finished, tmp_path)


def test_the_manuals_examples_fill_the_grid_and_the_report(finished):
    rates = table(finished / "results/recognition/error_rates.csv")
    assert list(rates)[-1] == "degradation"
    assert set(rates["degradation"]) == {"none", "dark=0.1", "offset=-0.08", "offset=0.08"}
    assert rates.groupby("method").size().to_dict() == {
        f"{name}[mixtures={value}]": 8 for name in section()["methods"] for value in (1, 3)
    }
    assert rates.query("noise == 'clean' and degradation == 'none'")["error"].max() < 60
    for name in ("sweep_mixtures", "degradation_overview_offset_white"):
        assert (finished / f"results/figures/recognition_{name}.pdf").exists()
    inputs = json.loads((finished / "results/provenance.json").read_text())["inputs"]
    assert {str(finished / "ideas.py"), str(finished / "helper.py")} <= inputs.keys()
    assert not list(finished.glob("__pycache__"))


def test_a_condition_changes_the_streams_that_sense_it_and_no_others(finished):
    scores = pd.read_parquet(finished / "results/recognition/scores.parquet")
    assert ",".join(scores) == "id,start,label,fold,stream,noise,snr,degradation,word,score"
    totals = scores.groupby(["stream", "noise", "degradation"])["score"].sum()
    for stream, distinct in (("audio", 2), ("bands", 2), ("video", 4)):
        assert totals[f"{stream}[mixtures=1]"].nunique() == distinct
    assert len([job for job in job_logs(finished) if "/score/" in job]) == 2 * (2 + 2 + 4)
    assert len([job for job in job_logs(finished) if "/components/" in job]) == 2 * 2

    keys = ["id", "noise", "degradation"]
    best = scores.loc[rows_of(scores.reset_index(), "video[mixtures=3]", "stream")["index"]]
    best = best.loc[best.groupby(keys)["score"].idxmax()].set_index(keys)["word"]
    predictions = table(finished / "results/recognition/predictions.csv")
    predicted = rows_of(predictions, "video[mixtures=3]").set_index(keys)["predicted"]
    assert best.to_dict() == predicted.to_dict()


def test_a_copy_of_a_built_in_rule_decides_as_that_does(finished):
    predictions = table(finished / "results/recognition/predictions.csv")
    for copy, original in (("paper", "li"), ("alone", "video")):
        pd.testing.assert_frame_equal(
            rows_of(predictions, f"{copy}[mixtures=1]"),
            rows_of(predictions, f"{original}[mixtures=1]"),
        )


def test_a_new_rule_or_an_edit_reruns_its_fusion_alone(study):
    settings = section()
    settings["fusions"]["worst"] = {"function": "ideas.py:worst", "streams": ["bands", "video"]}
    settings["methods"] += ["worst"]
    with (study / "ideas.py").open("a") as file:
        file.write("import math\nLEAST = math.log(2)\ndef worst(s): return s.min(axis=0) + LEAST\n")
    (study / "helper.py").write_text(HELPER.replace("sum", "max"))
    fused = {f"recognition/fuse/method={name}" for name in ("worst", "alone")}
    jobs = run(study, settings, "recognition/means.csv", "recognition/scores.parquet")
    assert {job.partition("+")[0] for job in jobs} == {*fused, "recognition/tables"}
    settings["snrs"] = 5
    planned = avf("run", write_config(study, {"recognition": settings}), "--dry-run").text
    assert "recognition_score_table" in planned  # once asked for, it is kept up to date


def test_an_error_in_a_feature_names_the_clip_and_the_line(study):
    code = (study / "ideas.py").read_text()
    (study / "ideas.py").write_text(code.replace("np.hanning(512)", "np.hanning(500)"))
    said = avf("run", study / "config.yaml", ok=False, own_traceback=True).text
    assert "ideas.py:bands failed on s01_" in said
    assert f'File "{study}/ideas.py", line' in said
    assert "avf/extraction.py" not in said


def test_swept_values_equal_runs_with_them_and_a_null_degradation_changes_nothing(folder):
    write_code(folder)
    values = {"padding": 0.1, "band": 3000, "cepstra": 8, "lip_components": 5, "tau": [0, 2]}
    values |= {"states_per_phone": 2, "mixtures": 2, "hidden_units": 2, "inner_folds": 2}
    features = {"bands": MANUAL["features"]["bands"]}
    settings = WORDS | {"features": features, "methods": ["two_level", "bands_ei"]}
    settings["degradations"] = {
        "same": {"function": "ideas.py:same", "modality": "both", "levels": 1}
    }
    sweep = {key: [value] for key, value in values.items()} | {"features.bands.components": 3}
    direct = values | {"features": {"bands": features["bands"] | {"components": 3}}}
    found = []
    for changes in ({"sweep": sweep}, direct):
        run(folder, settings | changes, "recognition/scores.parquet", "recognition/weights.csv")
        scores = pd.read_parquet(folder / "results/recognition/scores.parquet")
        weights = table(folder / "results/recognition/weights.csv")
        found.append((scores["score"].tolist(), weights["gamma"].tolist()))
    assert found[0] == found[1]
    np.testing.assert_array_equal(
        *(rows_of(scores, name, "degradation")["score"] for name in ("none", "same=1"))
    )


def test_prominence_takes_them_all(folder):
    write_code(folder)
    settings = QUICK | {"corpus": "sentences.csv", "speakers": "s01", "repeats": 2}
    settings |= {
        "features": MANUAL["features"],
        "fusions": {"copy": {"function": "ideas.py:product", "streams": ["audio_ff", "video_ff"]}},
        "degradations": {"blur": [0, 6]},
        "methods": ["av_df", "copy", "bands", "audio_learned"],
    }
    run(folder, settings | {"sweep": {"dct_size": [5, 20]}}, study="prominence")
    swept = pd.read_parquet(folder / "results/prominence/scores.parquet")
    assert set(swept["method"]) == {
        *(f"{name}[dct_size={size}]" for name in ("av_df", "copy") for size in (5, 20)),
        *("bands", "audio_learned"),
    }
    original = rows_of(swept, "av_df[dct_size=5]")
    pd.testing.assert_frame_equal(rows_of(swept, "copy[dct_size=5]"), original)
    totals = swept.groupby(["method", "noise", "degradation"])["score"].sum()
    assert [totals[name].nunique() for name in ("bands", "copy[dct_size=5]")] == [2, 4]
    assert (folder / "results/figures/prominence_sweep_dct_size.png").exists()

    direct = settings | {"dct_size": 5, "methods": "av_df", "degradations": {}}
    run(folder, direct, "prominence/scores.parquet", study="prominence")
    pd.testing.assert_frame_equal(
        rows_of(pd.read_parquet(folder / "results/prominence/scores.parquet"), "av_df"),
        original[original["degradation"] == "none"],
    )


def test_whisper_hears_the_noise_and_its_revision_is_recorded(folder):
    pytest.importorskip("transformers")
    run(folder, WORDS | WHISPER | {"methods": "whisper"}, "all", "recognition/scores.parquet")
    assert table(folder / "results/recognition/error_rates.csv")["error"].iloc[0] < 30
    scores = pd.read_parquet(folder / "results/recognition/scores.parquet")
    assert scores.groupby("noise")["score"].sum().nunique() == 2
    (encoder,) = json.loads((folder / "results/provenance.json").read_text())["encoders"]
    assert (encoder["name"], len(encoder["revision"])) == ("openai/whisper-tiny", 40)
