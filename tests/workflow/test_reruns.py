"""Which jobs really run after each kind of change, and that the tables are always right."""

import copy
import os
import random
import shutil
from collections import Counter

import numpy as np
import pytest

from tests.support import (
    ROOT,
    avf,
    copy_of,
    demo_rows,
    job_logs,
    read_rows,
    result_files,
    spoken,
    table,
    write_config,
    write_media,
    write_rows,
)

pytestmark = pytest.mark.xdist_group("reruns")
QUICK = {"noises": ["hum.wav"], "snrs": [5], "final_model": False}
CONFIG = {
    "recognition": QUICK
    | {
        "corpus": "words.csv",
        "speakers": ["s01", "s02", "s03"],
        "folds": 2,
        "methods": ["audio", "video", "cca_window"],
    },
    "prominence": QUICK
    | {
        "corpus": "sentences.csv",
        "speakers": ["s01"],
        "repeats": 2,
        "methods": ["audio_ff", "video_ff"],
    },
}
ENDING = {"report"}


class Study:
    def __init__(self, folder, study=None):
        self.folder = folder
        self.config = copy.deepcopy({name: CONFIG[name] for name in ([study] if study else CONFIG)})

    def run(self, *options, comment="", **more):
        """The jobs that ran."""
        before, path = job_logs(self.folder), write_config(self.folder, self.config)
        path.write_text(comment + path.read_text())
        avf("run", path, *options, **more)
        return sorted(job for job, _ in job_logs(self.folder).items() - before.items())


def steps(jobs):
    return {[part for part in job.split("/") if "=" not in part][-1] for job in jobs}


def write_noise(path, seed):
    write_media(path, np.random.default_rng(seed).normal(0, 0.1, 32_000))
    os.utime(path, (1e9, 1e9))


@pytest.fixture(scope="module")
def finished(corpora, tmp_path_factory):
    """A folder with a finished run for each study."""
    folders = {name: copy_of(corpora, tmp_path_factory.mktemp(name)) for name in CONFIG}
    for name, folder in folders.items():
        write_noise(folder / "hum.wav", 0)
        Study(folder, name).run()
    return folders


@pytest.fixture
def words(finished, tmp_path):
    return Study(copy_of(finished["recognition"], tmp_path), "recognition")


@pytest.fixture
def sentences(finished, tmp_path):
    return Study(copy_of(finished["prominence"], tmp_path), "prominence")


def other_installation(folder):
    for name in ("avf", "workflow", "profiles", "envs"):
        shutil.copytree(ROOT / name, folder / "installed" / name, copy_function=shutil.copy)
    shutil.copy(ROOT / "Snakefile", folder / "installed")
    return folder / "installed/avf", os.environ | {"PYTHONPATH": str(folder / "installed")}


def test_nothing_runs_after_no_change_a_reinstall_a_comment_or_a_reordering(words):
    assert steps(words.run()) == ENDING  # the folder has moved, and the provenance has paths
    words.config["recognition"]["methods"].reverse()
    for path in words.folder.glob("*.clips/*"):
        path.touch()
    assert words.run(comment="# a note\n", env=other_installation(words.folder)[1]) == []


def test_one_more_snr_and_then_one_less(words):
    before = result_files(words.folder / "results")
    words.config["recognition"]["snrs"] = [5, -5]
    jobs = words.run()
    assert steps(jobs) == {"spectra", "score", "fuse", "tables", *ENDING}
    assert all("snr=-5" in job for job in jobs if "snr=" in job)
    after = result_files(words.folder / "results")
    for name in ("recognition/error_rates.csv", "recognition/predictions.csv"):
        assert set(before[name].splitlines()) < set(after[name].splitlines())
    words.config["recognition"]["snrs"] = [5]
    assert steps(words.run()) == {"fuse", "tables", *ENDING}
    assert result_files(words.folder / "results") == before


def test_one_more_method_and_then_one_less(words):
    words.config["recognition"]["methods"] += ["two_level"]
    assert words.run() == [
        "recognition/fuse/method=two_level",
        "recognition/tables",
        "report",
    ]
    assert (words.folder / "results/recognition/weights.csv").exists()
    words.config["recognition"]["methods"] = ["audio", "video"]
    assert steps(words.run()) == {"tables", *ENDING}
    assert not (words.folder / "results/recognition/weights.csv").exists()
    assert "Windowed CCA" not in (words.folder / "results/report.html").read_text()
    before = result_files(words.folder / "results")["recognition/predictions.csv"].splitlines()
    words.config["recognition"]["methods"] = ["video"]
    words.run()
    assert set(
        result_files(words.folder / "results")["recognition/predictions.csv"].splitlines()
    ) < set(before)


def test_one_more_speaker_in_recognition(words):
    words.config["recognition"]["speakers"] += ["s04"]
    jobs = words.run()
    assert [job for job in jobs if "speaker=" in job] == [
        "recognition/sound/speaker=s04",
        "recognition/track/speaker=s04",
    ]
    assert "train" in steps(jobs)


def test_one_more_speaker_in_prominence(sentences):
    sentences.config["prominence"]["speakers"] += ["s02"]
    jobs = sentences.run()
    assert {"track", "classify"} <= steps(jobs)
    assert not [job for job in jobs if "speaker=s01" in job]


def test_tau_reruns_its_own_stream_alone(words):
    words.config["recognition"]["tau"] = 2
    jobs = [job for job in words.run() if steps([job]) - {"tables", *ENDING}]
    assert steps(jobs) == {"train", "tune", "score", "fuse"}
    assert all("cca_window" in job for job in jobs)


def test_the_dct_size_reruns_visual_classifiers_alone(sentences):
    sentences.config["prominence"]["dct_size"] = 10
    jobs = sentences.run()
    assert steps(jobs) == {"visual", "classify", "fuse", "tables", *ENDING}
    assert not [job for job in jobs if "audio" in job or "duration" in job]


def test_a_noise_replaced_with_the_same_size_and_date(words):
    words.run("--dry-run")  # remembers the file as it is
    write_noise(words.folder / "hum.wav", 1)
    jobs = words.run()
    assert steps(jobs) == {"noise", "spectra", "score", "fuse", "tables", *ENDING}
    assert all("noise=hum" in job for job in jobs if "noise=" in job)


def test_a_replaced_alignment_decodes_nothing(sentences):
    path = sentences.folder / "prominence1.clips/s01_0001.TextGrid"
    path.write_text(path.read_text().replace('text = "0"', 'text = "3"'))
    os.utime(path, (1e9, 1e9))
    assert steps(sentences.run()) & {"sound", "track", "classify"} == {"classify"}


def test_a_replaced_recording_decodes_its_speaker_alone(words):
    path = write_media(
        words.folder / "recognition2.clips/s02_manima_1.mp4", *spoken()[:2], codec="aac"
    )
    os.utime(path, (1e9, 1e9))
    assert [job for job in words.run() if "speaker=" in job] == [
        "recognition/sound/speaker=s02",
        "recognition/track/speaker=s02",
    ]


def test_an_edited_module_reruns_what_uses_it(sentences):
    package, environment = other_installation(sentences.folder)
    for name in ("audio/pitch.py", "recognition/hmm.py"):
        (package / name).write_text((package / name).read_text() + "# edited\n")
    jobs = sentences.run(env=environment)
    assert steps(jobs) == {
        "acoustic",
        "classify",
        "fuse",
        "tables",
        "measure",
        "word_table",
        *ENDING,
    }
    assert Counter(job.rpartition("=")[2] for job in jobs if "family=" in job) == {"audio": 2}


def test_a_copy_with_new_dates_reruns_nothing_and_hides_no_stale_file(words):
    settings = words.config["recognition"]
    settings |= {"snrs": [], "padding": 0.1}
    words.run()
    for number, path in enumerate(sorted(words.folder.rglob("*.npz"), reverse=True)):
        os.utime(path, (2e9 + number,) * 2)
    assert words.run() == []
    settings["snrs"] = [5]
    assert "recognition/spectra/noise=hum/snr=5" in words.run()


def test_without_snakemakes_records_everything_is_stale(words):
    shutil.rmtree(words.folder / "results/.snakemake")
    assert set(words.run()) == set(job_logs(words.folder))


def test_a_job_that_failed_runs_again_though_what_followed_from_it_is_there(words):
    words.config["recognition"]["cepstra"] = 5
    before = result_files(words.folder / "results")
    (words.folder / "results/avf-work/ledger.lock").unlink()
    (words.folder / "results/avf-work/ledger.lock").mkdir()
    words.run(ok=False)
    assert result_files(words.folder / "results") == before
    (words.folder / "results/avf-work/ledger.lock").rmdir()
    assert words.run("recognition/error_rates.csv") == ["recognition/tables"]
    assert result_files(words.folder / "results") != before


def test_a_module_edited_during_a_run_stores_nothing(words):
    package, environment = other_installation(words.folder)
    module = package / "recognition/hmm.py"
    source = module.read_text()
    (words.folder / "edit.smk").write_text(f"open({str(module)!r}, 'a').write('# edited')")
    words.config["recognition"]["mixtures"] = 1
    words.run("--config", "include=edit.smk", env=environment, ok=False)
    module.write_text(source)
    assert sum("/train/" in job for job in words.run(env=environment)) == 6


def test_any_sequence_of_changes_ends_as_a_run_from_scratch(words, finished):
    for name in ("avf-work/prominence", ".snakemake"):
        copy_of(finished["prominence"] / "results" / name, words.folder / "results" / name)
    study, rng = Study(words.folder), random.Random(int(os.environ.get("AVF_TEST_SEED", 0)))
    recognition, prominence = study.config["recognition"], study.config["prominence"]
    rows = read_rows(study.folder / "words.csv")
    changes = [
        lambda: recognition.update(snrs=rng.sample([-5, 0, 5], 2)),
        lambda: recognition.update(
            methods=rng.sample(["audio", "video", "li", "two_level", "ei"], 2)
        ),
        lambda: recognition.update(speakers=rng.sample(["s01", "s02", "s03", "s04"], 3)),
        lambda: recognition.update(mixtures=rng.randint(1, 2)),
        lambda: prominence.update(dct_size=rng.randint(5, 15)),
        lambda: prominence.update(methods=rng.sample(["av_df", "av_learned", "audio_fldf"], 2)),
        lambda: write_noise(study.folder / "hum.wav", rng.randrange(99)),
        lambda: write_rows(study.folder / "words.csv", rng.sample(rows, len(rows) - 1)),
    ]
    rng.shuffle(changes)
    for some in (changes[:4], changes[4:]):
        for change in some:
            change()
        study.run()
    rows = read_rows(study.folder / "words.csv")
    write_rows(study.folder / "words.csv", rows[::-1])
    study.run("--output", study.folder / "scratch", "--cores", 1)
    assert result_files(study.folder / "results") == result_files(study.folder / "scratch") != {}


def test_many_brief_speakers_share_jobs_and_a_replaced_recording_reruns_its_batch(tmp_path):
    rows = demo_rows(tmp_path, "recognition", 9, words=2, takes=1)
    write_rows(tmp_path / "words.csv", rows)
    study = Study(tmp_path, "recognition")
    study.config["recognition"] |= {"speakers": None, "snrs": [], "noises": [], "methods": ["ei"]}
    targets = "avf-work/recognition/tokens.npz", "recognition/tracking.csv"
    jobs = Counter(job.split("/")[1] for job in study.run(*targets))
    assert jobs["sound"] == jobs["track"] <= 4
    tracking = tmp_path / "results/recognition/tracking.csv"
    before = table(tracking).set_index("id")["frames"]
    assert set(before.index) == {row["id"] for row in rows}

    samples, frames, *_ = spoken(["manima", "manima"])
    write_media(tmp_path / rows[5]["video"], samples, frames, codec="aac")
    assert sum("speaker=batch" in job for job in study.run(*targets)) == 2
    after = table(tracking).set_index("id")["frames"]
    assert dict(after[after != before[after.index]]) == {rows[5]["id"]: len(frames)}
