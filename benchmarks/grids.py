"""avf on whole grids, from media files to the report, as a user runs it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

from avf.archive import load
from avf.parts import MODALITIES, OwnParts
from avf.prominence.methods import METHODS
from avf.recognition.methods import method_table
from avf.recognition.steps.records import SourceFrames
from avf.recognition.steps.train import TrainedStream
from avf.video.face_model import NAME, fetch_face_model
from benchmarks.timing import timed

AVF = str(Path(sys.executable).with_name("avf"))
BENCH = Path("results/bench").absolute()
PAPERS_METHODS = {
    "recognition": [name for name in method_table(OwnParts(), MODALITIES) if "robust" not in name],
    "prominence": [name for name in METHODS if not name.endswith(("learned", "unsupervised"))],
}
SIZES = {
    "recognition": {"speakers": 56, "words": 16, "takes": 3},
    "prominence": {"speakers": 11, "sentences": 420},
    "sentences": {"speakers": 4, "sentences": 105},  # no paper: as much as a speaker above says
}


def find_face_model() -> str:
    data = os.environ.get("AVF_TEST_DATA")
    return str(Path(data, "models", NAME).absolute() if data else fetch_face_model())


def make_corpus(folder: Path, study: str, size: dict[str, int]) -> Path:
    """A demo corpus whose manifest has no landmarks, so that avf has to find the faces too."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "demo.yaml").write_text(
        yaml.safe_dump({"output": "demo", study: {"corpus": "demo", "demo": size}})
    )
    target = f"avf-work/{study}/demo/manifest.csv"
    subprocess.run([AVF, "run", folder / "demo.yaml", target], check=True)
    made = folder / "demo" / target
    rows = pd.read_csv(made).drop(columns="landmarks")
    for column in {"video", "alignment"} & set(rows):
        rows[column] = [os.path.normpath(made.parent / path) for path in rows[column]]
    rows.to_csv(folder / "manifest.csv", index=False)
    return folder / "manifest.csv"


def _run(manifest: Path, study: str, cores: int, settings: dict[str, object]) -> dict[str, float]:
    config, output = manifest.with_name("grid.yaml"), manifest.with_name("grid")
    section = {"corpus": manifest.name, "synthetic": True} | settings
    config.write_text(
        yaml.safe_dump({"output": output.name, "face_model": find_face_model(), study: section})
    )
    usable = sorted(os.sched_getaffinity(0))[:cores]
    return timed([AVF, "run", config, "--cores", cores], usable)


def papers_grid(manifest: Path, study: str, cores: int) -> dict[str, float]:
    """From scratch. `own_share` is of all CPU time: Snakemake's, with the first check of files."""
    output = manifest.with_name("grid")
    shutil.rmtree(output, ignore_errors=True)
    times = _run(manifest, study, cores, {"methods": PAPERS_METHODS[study], "final_model": False})
    logs = [json.loads(path.read_text()) for path in output.glob("avf-work/**/*.log")]
    return times | {
        "starting_share": sum(log["start_s"] for log in logs) / times["cpu_s"],
        "own_share": times["own_cpu_s"] / times["cpu_s"],
    }


def default_run(manifest: Path, study: str, cores: int, grid: dict | None) -> dict[str, float]:
    """It goes on from the paper's `grid`, if there is one, whose time then counts in full."""
    if not grid:
        shutil.rmtree(manifest.with_name("grid"), ignore_errors=True)
    times = _run(manifest, study, cores, {})
    return {key: times[key] + (grid[key] if grid else 0) for key in ("wall_s", "cpu_s")}


def word_model_size(manifest: Path) -> tuple[int, int]:
    """The mean numbers of a word's states and of a token's frames, in the finished grid."""
    work = manifest.with_name("grid") / "avf-work/recognition"
    trained = load(work / "train/fold=1/stream=audio.npz", TrainedStream)
    spectra = load(work / "spectra/noise=clean/snr=inf.npz", SourceFrames)
    return round(trained.stream.models.states.mean()), round(spectra.lengths.mean())
