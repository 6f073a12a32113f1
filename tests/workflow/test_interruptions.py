"""Kills, a full disk, a second run, and files that are not ours."""

import hashlib
import json
import os
import random
import resource
import signal
import subprocess
import time

import pytest

from avf.demo.script import VOCABULARY
from avf.inference import Recognizer
from tests.support import AVF, ROOT, avf, copy_of, job_logs, read_rows, result_files, write_config

pytestmark = pytest.mark.xdist_group("interruptions")
SECTION = {
    "corpus": "words.csv",
    "folds": 2,
    "noises": "white",
    "snrs": [10, 0],
    "methods": "li",
    "final_model": False,
}


@pytest.fixture(scope="module")
def undisturbed(corpora, tmp_path_factory):
    folder = copy_of(corpora, tmp_path_factory.mktemp("undisturbed"))
    avf("run", write_config(folder, {"recognition": SECTION}))
    return folder


def start(config):
    return subprocess.Popen(
        [AVF, "run", config], start_new_session=True, stderr=subprocess.PIPE, text=True
    )


def await_jobs(folder, process, count):
    while len(job_logs(folder)) < count and process.poll() is None:
        time.sleep(0.02)


def test_ten_kills_end_with_the_same_tables(folder, undisturbed):
    config, rng = write_config(folder, {"recognition": SECTION}), random.Random(0)
    jobs = len(job_logs(undisturbed))
    for number, done in enumerate(sorted(rng.sample(range(jobs - 2), 10))):
        process = start(config)
        await_jobs(folder, process, done)
        time.sleep(rng.uniform(0, 0.3) + 1.5 * (number % 4 == 0))
        # Everything at once, avf alone so that its jobs live on, and Ctrl-C.
        kill, how = [
            (os.killpg, signal.SIGKILL),
            (os.kill, signal.SIGKILL),
            (os.killpg, signal.SIGINT),
        ][number % 3]
        if process.poll() is None:
            kill(process.pid, how)
        process.wait()
    avf("run", config)
    assert result_files(folder / "results") == result_files(undisturbed / "results") != {}
    assert not list(folder.glob("results/**/.partial-*"))


def test_failed_writes_show_their_cause_and_a_second_run_is_refused(folder, undisturbed):
    config = write_config(folder, {"recognition": SECTION})
    full = avf(
        "run",
        config,
        ok=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000,) * 2),
    )
    assert "File too large" in full.text
    done = len(job_logs(folder))
    process = start(config)
    await_jobs(folder, process, done + 1)
    assert "in use by another run" in avf("run", config, ok=False).text
    assert process.wait() == 0
    assert result_files(folder / "results") == result_files(undisturbed / "results")


def test_other_files_are_never_lost(undisturbed, tmp_path):
    folder = copy_of(undisturbed, tmp_path)
    rates, notes = (
        folder / "results/recognition/error_rates.csv",
        folder / "results/figures/mine.png",
    )
    original = rates.read_text()
    for path in (rates, notes):
        path.write_text("mine")
    avf("run", folder / "config.yaml")
    assert (
        rates.read_text(),
        rates.with_stem("error_rates.edited-1").read_text(),
        notes.read_text(),
    ) == (original, "mine", "mine")
    rates.unlink()
    avf("run", folder / "config.yaml")
    assert rates.read_text() == original
    (folder / "report.html").write_text("mine")
    assert (
        "avf did not make this file"
        in avf("run", folder / "config.yaml", "--output", folder, ok=False).text
    )
    assert (folder / "report.html").read_text() == "mine"


def with_rules(folder, rules):
    """Their Python runs after the quick check, and before the first job."""
    (folder / "mine.smk").write_text(rules)
    return write_config(folder, {"recognition": SECTION, "include": "mine.smk"})


def test_recordings_edited_during_a_run_leave_no_wrong_result(folder, undisturbed):
    first, _, other, *_ = (folder / row["video"] for row in read_rows(folder / "words.csv"))
    original = first.read_bytes()
    config = with_rules(folder, f"import shutil\nshutil.copy({str(other)!r}, {str(first)!r})\n")
    assert "was changed during the run" in avf("run", config, "-k", ok=False).text
    first.write_bytes(original)
    avf("run", with_rules(folder, ""))
    assert result_files(folder / "results") == result_files(undisturbed / "results")


def test_sigterm_ends_a_run_while_it_books_a_finished_job(undisturbed, tmp_path):
    # Snakemake asks for the checksum while it holds its scheduler's lock.
    rules = """
import os, signal
rule mine:
    output: ensure("mine.txt", sha256=lambda _: os.kill(os.getpid(), signal.SIGTERM))
    shell: "touch {output}"
"""
    folder = copy_of(undisturbed, tmp_path)
    avf("run", with_rules(folder, rules), "mine.txt", ok=False, timeout=120)


def test_sigterm_stops_the_jobs_and_the_next_run_finishes(folder, undisturbed):
    process = start(config := write_config(folder, {"recognition": SECTION}))
    await_jobs(folder, process, 3)
    process.terminate()
    assert "Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode != 0
    avf("run", config)
    assert result_files(folder / "results") == result_files(undisturbed / "results")


def test_emptied_bookkeeping_loses_nothing(undisturbed, tmp_path):
    results = copy_of(undisturbed, tmp_path) / "results"
    for name in ("avf-work/facts.json", ".avf-files.json"):
        (results / name).write_text("")
    (results / "recognition/means.csv").write_text("mine")
    avf("run", tmp_path / "config.yaml")
    edited = {"recognition/means.edited-1.csv": b"mine"}
    assert result_files(results) == result_files(undisturbed / "results") | edited
    assert "Nothing to be done" in avf("run", tmp_path / "config.yaml").text
    assert "*" not in (results / ".avf-files.json").read_text()


@pytest.mark.parametrize("room", [0, 100, 5000])
def test_a_start_on_a_full_disk_gets_its_cause(folder, room):
    config = write_config(folder, {"recognition": SECTION})
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
    assert "File too large" in avf("run", config, ok=False, preexec_fn=limit).text


def test_another_configs_folder_is_refused_while_that_config_exists(undisturbed, tmp_path):
    first, second = copy_of(undisturbed, tmp_path) / "config.yaml", tmp_path / "second.yaml"
    second.write_text(first.read_text().replace("li", "audio"))
    for command in (["run", second], ["run", second, "-n"], ["check", second, "--quick"]):
        assert f"another config, {first}" in avf(*command, ok=False).text
    assert result_files(tmp_path / "results") == result_files(undisturbed / "results")
    avf("run", first)
    moved = copy_of(tmp_path / "results", tmp_path / "some/where")
    assert f"another config, {first}" in avf("run", second, "--output", moved, ok=False).text
    first.unlink()
    avf("run", second)
    first.write_text(second.read_text())
    assert f"another config, {second}" in avf("run", first, ok=False).text


def test_the_first_releases_folder_is_taken_over_and_a_model_is_only_ever_replaced(folder):
    results, old = folder / "results", ROOT / "tests/data/format-1/recognition.npz"
    files = {"models/recognition.npz": old.read_bytes(), "recognition/tau.csv": b"tau"}
    files |= {"recognition/error_rates.csv": b"old", "report.html": b"old"}
    work = ["run.lock", "specs/0123.json", "sound/speaker=s01/0123.npz"]
    for name, content in (files | {f"avf-work/{name}": b"" for name in work}).items():
        (results / name).parent.mkdir(parents=True, exist_ok=True)
        (results / name).write_bytes(content)
    ledger = {name: [hashlib.sha256(content).hexdigest()] for name, content in files.items()}
    (results / ".avf-files.json").write_text(json.dumps(ledger))
    config = write_config(folder, {"recognition": SECTION | {"methods": "audio"}})
    assert "models/recognition.npz is an earlier run's" in avf("run", config).text
    assert (results / "recognition/error_rates.csv").read_text().startswith("method,")
    gone = ("recognition/tau.csv", "avf-work/specs", "avf-work/sound", "**/*.edited-*")
    assert [path for pattern in gone for path in results.glob(pattern)] == []

    # The job that stores the new model fails once.
    model, section = results / "models/recognition.npz", {"methods": "audio", "final_model": True}
    config = write_config(folder, {"recognition": SECTION | section})
    (results / "avf-work/ledger.lock").unlink()
    (results / "avf-work/ledger.lock").mkdir()
    avf("run", config, "models/recognition.npz", ok=False)
    assert model.read_bytes() == old.read_bytes()
    (results / "avf-work/ledger.lock").rmdir()
    avf("run", config, "models/recognition.npz")
    assert Recognizer(results).vocabulary == sorted(VOCABULARY[:3])
    assert model.read_bytes() != old.read_bytes()
