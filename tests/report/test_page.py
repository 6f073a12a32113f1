"""The report of a run with awkward labels, in a real browser."""

import json

import numpy as np
import pandas as pd
import pytest

from avf.report.style import grouped
from avf.report.table import Table
from tests.support import avf, copy_of, read_rows, table, write_config, write_media, write_rows

pytestmark = pytest.mark.xdist_group("report")
LABELS = ["<script>", "a_b & 50%", "서울"]
SPEAKERS = ["=1+1", "007", "$(touch x)/../$y$", "NA"]
SECTION = {
    "corpus": "words.csv",
    "folds": 2,
    "snrs": [10, -5],
    "methods": ["audio", "video", "li"],
    "final_model": False,
}


@pytest.fixture(scope="module")
def results(corpora, tmp_path_factory):
    folder = copy_of(corpora, tmp_path_factory.mktemp("report"))
    rows = read_rows(folder / "words.csv")
    for number, row in enumerate(rows):
        row |= {"label": LABELS[number // 2 % 3], "speaker": SPEAKERS[number // 6]}
    (folder / rows[0]["video"]).write_bytes(b"not a video")
    rows[0]["id"] = "<img src=x>"
    write_rows(folder / "words.csv", rows)
    write_media(folder / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 16_000))
    noises = ["car", {"name": "a_b & 50%", "file": "noise.wav"}]
    avf("run", write_config(folder, {"recognition": SECTION | {"noises": noises}}))
    return folder / "results"


@pytest.mark.parametrize("width", [1200, 380])
def test_the_page_is_offline_clean_and_shows_labels_as_typed(results, opened, width):
    page = opened(results, width)
    text = page.inner_text("body")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    for typed in (
        *LABELS,
        *SPEAKERS,
        "<img src=x>",
        "Synthetic noise: car",
        "holds faces or voices",
    ):
        assert typed in text


def test_tables_have_the_fixed_columns_and_keep_text_as_text(results):
    rates, predictions = (
        table(results / f"recognition/{name}.csv", dtype=str)
        for name in ("error_rates", "predictions")
    )
    assert ",".join(rates.columns) == "method,noise,snr,tokens,error,ci_low,ci_high,degradation"
    assert (
        ",".join(predictions.columns)
        == "id,speaker,start,end,fold,label,method,noise,snr,predicted,degradation"
    )
    assert (len(rates), set(rates["snr"]), set(rates["tokens"])) == (
        15,
        {"inf", "10", "-5"},
        {"23"},
    )
    assert set(predictions["speaker"]) == {"'=1+1", *SPEAKERS[1:]}
    assert set(pd.read_parquet(results / "recognition/predictions.parquet")["speaker"]) == set(
        SPEAKERS
    )
    wrong = (predictions["label"] != predictions["predicted"]).groupby(
        [predictions[k] for k in ("method", "noise", "snr")], sort=False
    )
    assert list(100 * wrong.mean()) == pytest.approx(list(rates["error"].astype(float)), abs=1e-4)
    assert table(results / "excluded.csv")["id"].tolist() == ["<img src=x>"]


def test_figures_tables_and_provenance_are_written(results):
    assert (
        {p.stem for p in results.glob("figures/*.pdf")}
        == {p.stem for p in results.glob("figures/*.png")}
        != set()
    )
    assert r"a\_b \& 50\%" in (results / "tables/recognition_errors.tex").read_text()
    provenance = json.loads((results / "provenance.json").read_text())
    assert (len(provenance["inputs"]), provenance["config"]["recognition"]["mixtures"]) == (26, 3)


def test_faces_and_voices_can_be_left_out(results, tmp_path):
    config = copy_of(results.parent, tmp_path) / "config.yaml"
    config.write_text(config.read_text() + "report: {media: false}\n")
    avf("run", config)
    page = (tmp_path / "results/report.html").read_text()
    assert "no faces and no voices" in page
    assert not [text for text in ("data:audio", "data:image/png", str(tmp_path)) if text in page]


def test_latex_special_characters_are_escaped():
    (latex,) = Table("t", "", pd.DataFrame({"a": [r"\~^#${}<"], "b": [-1.25]})).latex()
    assert (
        r"\textbackslash{}\textasciitilde{}\textasciicircum{}\#\$\{\}\textless{} & $-$1.2 \\"
        in latex
    )


def test_many_methods_are_spread_over_figures_of_few_lines():
    methods = [str(number) for number in range(16)]
    groups = grouped(methods, {"first": methods[:4]}).values()
    assert max(map(len, groups)) <= 6
    assert {name for group in groups for name in group} == set(methods)
