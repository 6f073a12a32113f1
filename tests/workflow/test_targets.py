"""The workflow as a Snakemake user meets it: targets, own rules, --config and the graph."""

import re
import subprocess
import sys

import pytest

from tests.support import ROOT, avf, copy_of, job_logs, table, write_config

pytestmark = pytest.mark.xdist_group("targets")
SECTION = {
    "corpus": "words.csv",
    "folds": 2,
    "noises": "white",
    "snrs": [10],
    "methods": "audio",
    "final_model": False,
}


def snakemake(config, *options):
    command = [sys.executable, "-m", "snakemake", *options, "-c", "2", "--configfile", config]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def rates_only(corpora, tmp_path_factory):
    folder = copy_of(corpora, tmp_path_factory.mktemp("rates"))
    avf("run", write_config(folder, {"recognition": SECTION}), "recognition/error_rates.csv")
    return folder


@pytest.fixture
def study(rates_only, tmp_path):
    return copy_of(rates_only, tmp_path)


def test_a_table_is_made_without_the_report(rates_only):
    assert len(table(rates_only / "results/recognition/error_rates.csv")) == 2
    assert not (rates_only / "results/report.html").exists()


def test_an_intermediate_file_is_a_target_of_plain_snakemake(study):
    before, name = job_logs(study), "recognition/spectra/noise=white/snr=-5"
    snakemake(study / "config.yaml", f"avf-work/{name}.npz")
    assert job_logs(study).keys() - before.keys() == {name}


def test_a_figure_is_a_target_and_an_unknown_one_is_named(study):
    config = study / "config.yaml"
    assert avf("run", config, "figures/recognition_ranking.pdf").stdout.endswith("ranking.pdf\n")
    assert (study / "results/figures/recognition_ranking.pdf").read_bytes().startswith(b"%PDF")
    assert "The report has no" in avf("run", config, "figures/recognition_x.pdf", ok=False).text
    assert (
        "makes no recognition/rates.csv"
        in avf("run", config, "recognition/rates.csv", ok=False).text
    )


def test_the_manuals_rule_runs_when_named_and_again_when_an_snr_is_added(study):
    page = (ROOT / "docs/workflow.md").read_text(encoding="utf-8")
    (rules,) = re.findall(r"```python\n(# mine\.smk\n.*?)```", page, re.DOTALL)
    (study / "mine.smk").write_text(rules)
    result = study / "results/mine/by_word.csv"
    for snrs in ([10], [10, -5]):
        config = {"include": ["mine.smk"], "recognition": SECTION | {"snrs": snrs}}
        avf("run", write_config(study, config), "mine/by_word.csv")
        assert set(table(result)["snr"]) == {float("inf"), *snrs}
    assert "Nothing to be done" in avf("run", study / "config.yaml", "mine/by_word.csv").text
    assert "by_word" not in avf("run", study / "config.yaml", "--dry-run").text


def test_a_users_names_and_figures_do_not_meet_avfs(study):
    rules = """
FOLDS = ["2", "1"]
def models(stream): raise AssertionError
rule mine:
    input: "recognition/error_rates.csv"
    output: "figures/{study}_mine.png"
    shell: "cp {input} {output}"
"""
    (study / "mine.smk").write_text(rules)
    expected = (study / "results/recognition/error_rates.csv").read_text()
    config = write_config(study, {"include": "mine.smk", "recognition": SECTION})
    avf(
        "run", config, "results/figures/recognition_mine.png", "-R", "recognition_tokens", cwd=study
    )
    assert (study / "results/figures/recognition_mine.png").read_text() == expected

    # Made stale, and then the newest file, as a copy without dates can leave it.
    config = write_config(study, {"include": "mine.smk", "recognition": SECTION | {"snrs": []}})
    avf("run", config, "recognition/error_rates.csv")
    for name in ("avf-work/recognition/tokens.npz", "figures/recognition_mine.png"):
        (study / "results" / name).touch()
    avf("run", config, "figures/recognition_mine.png")
    assert len(table(study / "results/figures/recognition_mine.png")) == 1


def test_a_target_removes_no_other_result(study):
    config = write_config(study, {"recognition": SECTION | {"methods": ["audio", "video"]}})
    avf("run", config)
    avf("run", config, "excluded.csv", "--config", "recognition={methods: audio}")
    assert "would take models" in avf("run", config, "--delete-all-output", ok=False).text
    assert (study / "results/recognition/comparisons.csv").exists()


def test_config_overrides_the_file_and_is_checked(study):
    config, rates = study / "config.yaml", study / "results/recognition/error_rates.csv"
    avf("run", config, rates.relative_to(study / "results"), "--config", "recognition={snrs: [0]}")
    assert list(table(rates)["snr"]) == [float("inf"), 0]
    assert "rule noise" in snakemake(config, "-n", "--config", "seed=1")
    options = ("-n", "--rerun-triggers", "mtime", "--config", "seed=1")
    assert re.search(r"^noise +1$", avf("run", config, *options).stdout, re.MULTILINE)
    for override, message in (
        ("seed=-1", "--config: seed: should be greater than or equal to 0"),
        ("sed=1", "--config: sed: unknown key; did you mean 'seed'?"),
        ("recognition.folds=3", "--config takes key=value"),
    ):
        assert message in avf("run", config, "--config", override, ok=False).text


def test_a_fresh_dry_run_lists_the_whole_demo_grid(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text((ROOT / "config.yaml").read_text(encoding="utf-8"))
    counts = dict(re.findall(r"^(\w+) +(\d+)$", snakemake(config, "-n"), re.MULTILINE))
    assert counts["recognition_spectra"] == "7"  # clean, and 2 noises × 3 SNRs
    assert counts["prominence_acoustic"] == "12"  # 4 speakers × 3 conditions
    assert (counts["recognition_fuse"], counts["report_page"]) == ("11", "1")
    assert not list(tmp_path.rglob("*.mp4"))
    planned = avf("run", config, "--dry-run").stdout
    assert dict(re.findall(r"^(\w+) +(\d+)", planned, re.MULTILINE)) == counts
    assert len(planned.splitlines()) == len(counts) + 1
    assert re.search(r"prominence_acoustic +12  speaker \(4\), noise \(2\), snr \(3\)", planned)
    pictured = (ROOT / "docs/rules.svg").read_text(encoding="utf-8")
    graph = re.findall(r'label = "(\w+)"', avf("run", config, "--rulegraph").stdout)
    assert set(graph) == counts.keys() - {"total"}
    assert [rule for rule in graph if f">{rule}<" not in pictured] == []
