"""avf on the papers' grids, from media files to the report, as a user runs it."""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import yaml

from avf.parts import MODALITIES, OwnParts
from avf.prominence.methods import METHODS
from avf.recognition.methods import method_table
from avf.video.face_model import NAME, fetch_face_model

AVF = str(Path(sys.executable).with_name("avf"))
PAPERS_METHODS = {
    "recognition": [name for name in method_table(OwnParts(), MODALITIES) if "robust" not in name],
    "prominence": [name for name in METHODS if not name.endswith(("learned", "unsupervised"))],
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


def run_grid(
    manifest: Path, study: str, face_model: str, cores: int, **settings: object
) -> dict[str, float]:
    config, output = manifest.with_name("grid.yaml"), manifest.with_name("grid")
    section = {
        "corpus": manifest.name,
        "methods": PAPERS_METHODS[study],
        "final_model": False,
        "synthetic": True,
    }
    config.write_text(
        yaml.safe_dump({"output": output.name, "face_model": face_model, study: section | settings})
    )
    shutil.rmtree(output, ignore_errors=True)
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    subprocess.run([AVF, "run", config, "--cores", str(cores)], check=True)
    wall, cpu = (
        time.monotonic() - started,
        sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before,
    )
    logs = [json.loads(path.read_text()) for path in output.glob("avf-work/**/*.log")]
    return {
        "wall_s": wall,
        "cpu_s": cpu,
        "starting_share": sum(log["start_s"] for log in logs) / cpu,
        "peak_mb": max(log["peak_mb"] for log in logs),
    }
