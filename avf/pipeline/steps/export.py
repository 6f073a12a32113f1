"""Put a trained model, or the face model that goes with it, into models/."""

import shutil
from pathlib import Path

from avf.pipeline.result_files import replacing


def run(output: Path, *, model: Path) -> None:
    with replacing(output) as unfinished:
        shutil.copyfile(model, unfinished)
