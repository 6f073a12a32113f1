"""A wide report of all studies, as it is compared, narrowed, printed and put into a paper."""

import re
import shutil
import subprocess

import pandas as pd
import pytest

from avf.report.table import number
from tests.support import avf, copy_of, demo_rows, table, write_config, write_rows

pytestmark = pytest.mark.xdist_group("pages")
QUICK = {"final_model": False, "synthetic": True, "snrs": [10, -5]}
CONFIG = {
    "recognition": QUICK
    | {
        "corpus": "words.csv",
        "folds": 2,
        "noises": ["white", "car"],
        "methods": ["audio", "video", "ei", "li"],
        "sweep": {"mixtures": [1, 2]},
    },
    "sentences": QUICK
    | {
        "corpus": "sentences.csv",
        "speakers": "s01",
        "split": "utterances",
        "folds": 2,
        "noises": "white",
        "methods": ["audio", "ei"],
    },
    "prominence": QUICK
    | {
        "corpus": "sentences.csv",
        "speakers": "s02",
        "repeats": 2,
        "degradations": {"offset": [0.2]},
    },
}


@pytest.fixture(scope="module")
def run(corpora, tmp_path_factory):
    folder = copy_of(corpora, tmp_path_factory.mktemp("pages"))
    done = avf("run", write_config(folder, CONFIG))
    done.results = folder / "results"
    return done


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")


def rows_of(page, selector):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.eval_on_selector_all(f"{selector} tbody tr", script)


def test_any_two_methods_can_be_compared_in_every_condition(run, opened):
    page, titles = opened(run.results), {"av_ff": "AV FF", "audio_fldf": "Audio FLDF"}
    differences = table(run.results / "prominence/differences.csv")
    for method, baseline in (("av_ff", "audio_fldf"), ("audio_fldf", "av_ff")):
        for menu, name in enumerate((method, baseline)):
            page.locator("#prominence select").nth(menu).select_option(label=titles[name])
        expected = [
            [
                number(row.difference),
                f"{number(row.ci_low)} to {number(row.ci_high)}",
                "yes" if row.ci_low > 0 or row.ci_high < 0 else "no",
            ]
            for row in differences.query("method == @method and baseline == @baseline").itertuples()
        ]
        shown = rows_of(page, "#prominence .pairs")
        assert [row[1:4] for row in shown] == expected
        assert (len(shown), shown[-1][0]) == (6, "car (synthetic) at −5 dB, offset=0.2")
        assert f"EER of {titles[method]}, against" in page.inner_text("#prominence output")
    page.locator("#prominence select").first.select_option(label="AV FF")
    assert rows_of(page, "#prominence .pairs") == []


def test_video_is_credited_only_against_a_methods_own_audio_form(run, opened):
    for name in ("video_gain", "snr_gain"):
        gains = table(run.results / f"prominence/{name}.csv")
        assert dict(zip(gains["method"], gains["baseline"], strict=True)) == {
            **dict.fromkeys(["av_ff", "av_df", "av_df_weighted"], "audio_ff"),
            **{f"av_{kind}": f"audio_{kind}" for kind in ("fldf", "fldf_full", "learned")},
            **dict.fromkeys(
                ["av_fldf_extended", "av_fldf_extended_weighted"], "audio_fldf_extended"
            ),
        }
    gains, rates = (
        table(run.results / f"recognition/{n}.csv") for n in ("video_gain", "error_rates")
    )
    errors = rates.set_index(["method", "noise", "snr"])["error"]
    for row in gains.query("noise == 'white' and snr == -5").itertuples():
        assert row.baseline == re.sub(r"^\w+", "audio", row.method)
        ratio = errors[row.method, "white", -5] / errors[row.baseline, "white", -5]
        assert row.reduction == pytest.approx(100 - 100 * ratio, abs=1e-4)
    page = opened(run.results)
    assert page.locator(".card h3").all_text_contents() == 3 * [
        "What video adds",
        "Which method is best",
    ]
    for answer in page.locator(".lead").all_text_contents():
        assert answer in run.stdout


def test_the_papers_table_has_intervals_for_the_auc(run):
    summary = table(run.results / "prominence/summary.csv").set_index(["speech", "method"])
    rates = table(run.results / "prominence/detection.csv").query("degradation == 'none'")
    noisy = rates.query("noise == 'car'").groupby("method", sort=False)[["auc", "eer"]].mean()
    pd.testing.assert_frame_equal(summary.loc["noisy", ["auc", "eer"]], noisy, atol=1e-5)
    assert len(summary.query("0 <= auc_low < auc <= auc_high <= 1")) == len(summary) == 34


def test_a_narrow_page_keeps_the_first_column_in_view(run, opened):
    page = opened(run.results, 390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    places = page.evaluate(
        """[...document.querySelectorAll(".scroll")].flatMap(box => {
            box.scrollLeft = 1e5;
            if (!box.scrollLeft) return [];
            const edges = box.querySelector("tbody td").getBoundingClientRect();
            return [[edges.left, edges.right]];
        })"""
    )
    assert len(places) > 5
    assert all(left >= 0 and right < 200 for left, right in places)


def test_printing_on_a4_loses_no_cell_and_no_folded_block(run, opened, tmp_path):
    needs("pdftotext")
    page = opened(run.results)
    cells = page.locator(".scroll td small").all_text_contents()
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    subprocess.run(["pdftotext", "-raw", tmp_path / "report.pdf"], check=True)
    printed = " ".join((tmp_path / "report.txt").read_text(encoding="utf-8").split())
    assert len(cells) > 300
    assert [cell for cell in set(cells) if printed.count(cell) < cells.count(cell)] == []
    assert "recognition.hidden_units" in printed
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
    assert page.evaluate("document.documentElement.scrollWidth") == 680


def test_every_figure_and_table_links_to_its_files(run, opened):
    page = opened(run.results)
    links = page.eval_on_selector_all(".files a", "links => links.map(a => a.getAttribute('href'))")
    assert [link for link in links if not (run.results / link).is_file()] == []
    files = [*run.results.glob("figures/*"), *run.results.glob("tables/*")]
    assert {str(path.relative_to(run.results)) for path in files} <= set(links)
    assert page.locator("audio").count() == page.locator("audio[aria-label]").count() > 0
    text = page.inner_text("body")
    assert text.index("FLDF is feature-level") == text.index("FLDF")


def test_every_exported_table_compiles_with_latex_and_fits_its_page(run, tmp_path):
    needs("pdflatex")
    paths = sorted(run.results.glob("tables/*.tex"))
    assert len(paths) > 20
    unmarked = {path.stem.split("_")[0] for path in paths if "Synthetic" not in path.read_text()}
    assert unmarked == {"names", "settings", "versions"}
    body = "".join(rf"\begin{{table}}\input{{{path}}}\end{{table}}\clearpage" for path in paths)
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert re.findall(r"Overfull \\hbox.*|Float too large.*", done.stdout) == []


def test_a_setting_picks_the_methods_shown(run, opened, tmp_path):
    folder = copy_of(run.results.parent, tmp_path)
    config = {"prominence": CONFIG["prominence"], "report": {"methods": ["av_df", "audio_ff"]}}
    avf("run", write_config(folder, config))
    page = opened(folder / "results")
    assert page.locator("select").first.locator("option").all_text_contents() == [
        "Audio FF",
        "AV DF",
    ]
    assert "FLDF" not in page.inner_text("#prominence")
    assert "show 2 of the 17 methods" in page.inner_text(".card")
    assert page.inner_text(".lead >> nth=1") in run.stdout  # the best of all is still the best
    assert len(table(folder / "results/prominence/means.csv")) == 17
    config["report"]["methods"] = "av_lerned"
    assert "did you mean 'av_learned'" in avf("run", write_config(folder, config), ok=False).text


def test_a_cropped_clean_only_run_shows_what_applies_and_counts_260_exclusions(tmp_path, opened):
    rows = demo_rows(tmp_path, "recognition", 2, "cropped", words=3, takes=3)
    vocabulary, first = sorted({row["label"] for row in rows}), rows[0]
    for count in range(260):
        other = (
            {"label": f"word {count}"} if count < 210 else {"audio": first["video"], "video": ""}
        )
        rows.append(first | other | {"id": f"more {count}", "group": "repeated"})
    first["group"] = "repeated"
    write_rows(tmp_path / "m.csv", rows)
    section = {"corpus": "m.csv", "framing": "cropped", "folds": 2, "vocabulary": vocabulary}
    section |= {"noises": [], "methods": ["audio", "li"], "final_model": False}
    done = avf("run", write_config(tmp_path, {"recognition": section}))
    assert done.stderr.count("Left out") == 2
    page = opened(tmp_path / "results")
    assert [(row[0], row[2]) for row in rows_of(page, "#checks")] == [
        ("its label … is not a word of the vocabulary", "210"),
        ("has no video, which the methods need", "50"),
    ]
    assert "Of 278 rows, 260 were left out: its label" in page.inner_text("#methods")
    page.click("summary")
    text = page.inner_text("main").lower()
    assert "recognition.mixtures" in text
    absent = ["face", "bridged", "match", "mean error", "conditions", "snr", "demo", "synthetic"]
    assert [word for word in absent if re.search(rf"\b{word}\b", text)] == []
