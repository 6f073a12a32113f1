"""The parts between Snakemake and the library, one at a time."""

import json
import os
import re
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from avf import archive
from avf.corpus.decoded import Aligned, Fault
from avf.corpus.file_cache import FileCache
from avf.corpus.words import Word
from avf.errors import AvfError
from avf.files import names_in_paths
from avf.frames import Frames
from avf.pipeline import cluster, code
from avf.pipeline.tables import csv_table
from tests.support import ROOT, avf, write_config


def test_records_come_back_with_their_types(tmp_path):
    records = {"a": Aligned([Word("red", 0.2, 0.6, {"x": 1})]), "b": Fault("silent")}
    archive.save_each(tmp_path / "a.npz", records.items())
    assert dict(archive.Archive(tmp_path / "a.npz", Aligned | Fault)) == records
    assert isinstance(archive.Archive(tmp_path / "a.npz", Aligned | Fault)["a"].words[0], Word)
    archive.save(tmp_path / "b.npz", Frames.of([np.ones((2, 3)), np.ones((1, 3))]))
    assert archive.load(tmp_path / "b.npz", Frames).starts.tolist() == [0, 2]


@given(st.lists(st.text(min_size=1) | st.sampled_from(["S1", "s1", "all", "All"]), unique=True))
def test_names_in_paths_are_plain_and_differ_on_any_disk(names):
    found = names_in_paths(names, ["all"])
    assert len({name.casefold() for name in found} - {"all"}) == len(names)
    assert all(re.fullmatch(r"[\w.-]{1,47}", name, re.ASCII) for name in found)


def test_a_file_that_is_edited_and_put_back_while_it_is_read_is_noticed(tmp_path):
    path = tmp_path / "a.wav"
    path.write_bytes(b"one")
    source, status = FileCache().source(str(path)), path.stat()
    with pytest.raises(AvfError, match="changed during the run"), source.unchanged():
        while path.stat().st_ctime_ns == status.st_ctime_ns:  # the disk's clock ticks slowly
            path.write_bytes(b"two")
        path.write_bytes(b"one")
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    with source.unchanged() as name:
        assert name == str(path)


def test_every_library_that_a_step_imports_is_in_its_digest():
    plumbing = {"avf", "joblib", "platformdirs", "pooch", "pydantic", "snakemake", "typer", "yaml"}
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "avf").rglob("*.py"))
    imported = {
        (origin or plain).partition(".")[0]
        for text in sources
        for origin, _, plain in code.IMPORT.findall(text)
    }
    plumbing.add("huggingface_hub")
    assert imported - sys.stdlib_module_names - plumbing == {*code.LIBRARIES, *code.EXTRAS}


def test_a_digest_follows_the_libraries_that_the_step_uses():
    versions = code.installed_versions()
    old, new = code.Code(versions), code.Code(versions | {"numba": "99"})
    for step, uses_numba in (("classify", True), ("visual", False)):
        module = f"avf.prominence.steps.{step}"
        assert (old.digest(module) != new.digest(module)) == uses_numba


def test_under_conda_digests_and_provenance_take_the_environments_versions(folder):
    """Snakemake only reads the rules here: `--sdm conda` with no job needs no conda."""
    (folder / "show.smk").write_text(
        "import json\nprint(json.dumps([RUN.versions, rules.sound.params.code]))\nraise SystemExit"
    )
    section = {"corpus": "words.csv", "folds": 2}
    config = write_config(folder, {"recognition": section, "include": "show.smk"})
    versions, sound = json.loads(avf("run", config, "--sdm", "conda").stdout)
    listed = yaml.safe_load((ROOT / "envs/avf.yaml").read_text())["dependencies"][-1]["pip"]
    pins = dict(line.split("==") for line in listed)
    assert all(versions[name] == pins[name] for name in code.LIBRARIES.values())
    assert sound["digest"] == code.Code(pins).digest(sound["step"])
    assert sound["digest"] != code.Code(pins | {"scipy": "1.0"}).digest(sound["step"])


@pytest.mark.parametrize(
    ("age", "accounting", "wait", "is_refused"),
    [
        (300, False, 5, False),
        (0, False, 0, False),
        (60, True, None, False),
        (60, False, None, True),
    ],
)
def test_no_slurm_job_can_be_forgotten_unseen(
    tmp_path, monkeypatch, age, accounting, wait, is_refused
):
    programs = {
        "scontrol": f"echo 'MinJobAge   = {age} sec'",
        "sacct": f"exit {int(not accounting)}",
    }
    for name, line in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert cluster.safe_first_wait() == wait
    if is_refused:
        with pytest.raises(AvfError, match="forgets a finished job after 60 s"):
            cluster.require_lasting_status()
    else:
        cluster.require_lasting_status()


def test_the_slurm_profile_turns_to_sacct_before_squeue_can_miss_a_job():
    profile = yaml.safe_load((ROOT / "workflow/profiles/slurm/config.yaml").read_text())
    assert 3 * profile["slurm-init-seconds-before-status-checks"] >= cluster.SAFE_JOB_AGE > 180


@given(st.lists(st.floats(), min_size=1))
def test_numbers_in_csv_files_are_written_as_pandas_would(values):
    numbers = pd.DataFrame({"value": [*values, -0.0, 0.0], "count": 1})
    assert csv_table(numbers) == numbers.to_csv(index=False, float_format="%.10g")
