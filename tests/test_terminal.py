"""What users read while a run goes on, and when much is wrong in one way."""

import time

from avf import progress
from avf.problems import by_reason, folded
from avf.run_display import RunningJob, RunProgress, time_left
from tests.support import avf, read_rows, write_config, write_rows


def test_identical_problems_become_one_line_that_names_their_places():
    problems = [f"m.csv:{line}: no label" for line in (2, 3, 4, 5, 9)]
    assert folded([*problems, "m.csv:6: other", "a: silent", "b: silent", "plain"]) == [
        "m.csv:2: no label (the same for 4 more: lines 3–5, 9)",
        "m.csv:6: other",
        "a: silent (the same for 1 more: b)",
        "plain",
    ]


def test_reasons_of_one_kind_are_counted_together():
    reasons = {
        "a": "my clip.1.mp4 is truncated or corrupt",
        "b": "the sound of b.wav is silent",
        "c": "c.avi is truncated or corrupt",
        "d": "d.mp4: corrupt: 3 of 75 frames are damaged",
        "e": "e.mp4: corrupt: 9 of 70 frames are damaged",
    }
    assert by_reason(reasons) == {
        "the file is truncated or corrupt": ["a", "c"],
        "the file: corrupt: … of … frames are damaged": ["d", "e"],
        "the sound of b.wav is silent": ["b"],
    }


def test_a_missing_vocabulary_is_said_once(folder):
    write_rows(folder / "m.csv", read_rows(folder / "sentences.csv"))
    config = write_config(folder, {"recognition": {"corpus": "m.csv", "folds": 2}})
    said = avf("check", config, "--quick", ok=False).stderr
    assert said.count("the row has no label") == 1
    assert "(the same for 47 more: lines 3–49)" in said


def test_the_time_left_follows_the_finished_jobs_and_a_long_ones_own_count():
    assert time_left({"score": 40}, [RunningJob("score", 4)], {"score": [8, 12]}, 2) == (
        "about 3 min left"
    )
    tracking = RunningJob("track", 60, "300 of 1,500 clips")
    assert time_left({"train": 20}, [tracking], {}, 2) == "at least 4 min left"


def test_the_line_shows_how_far_a_running_job_is(tmp_path, capsys, monkeypatch):
    clock = iter(range(0, 10**6, 20))
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    shown, said = RunProgress(tmp_path), ""
    shown.hear("run_info", {"stats": {"track": 1, "total": 1}})
    shown.hear("job_info", {"rule_name": "track", "jobid": 1, "log": ["track.log"]})
    with progress.reporting(tmp_path / "track.log"):
        assert list(progress.counting("abc", 3, "clips")) == list("abc")
        with shown.ticking():
            while "\n" not in said:
                time.sleep(0.1)
                said += capsys.readouterr().err
    assert said.startswith("0 of 1 jobs, ")
    assert " left, track, 2 of 3 clips\n" in said
    assert list(tmp_path.iterdir()) == []
