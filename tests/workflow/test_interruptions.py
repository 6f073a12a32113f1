"""Kills, a full disk, a second run, and files that are not ours."""

import os
import random
import resource
import signal
import subprocess
import time

import pytest

from tests.support import AVF, avf, copy_of, result_files, write_config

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
    while (
        len(list(folder.glob("results/avf-work/[a-z]*/**/*.log"))) < count
        and process.poll() is None
    ):
        time.sleep(0.02)


def test_ten_kills_end_with_the_same_tables(folder, undisturbed):
    config, rng = write_config(folder, {"recognition": SECTION}), random.Random(0)
    jobs = len(list(undisturbed.glob("results/avf-work/[a-z]*/**/*.log")))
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
    done = len(list(folder.glob("results/avf-work/[a-z]*/**/*.log")))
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
