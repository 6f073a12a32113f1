"""Put the face model where cluster nodes can read it. Runs on the submitting machine."""

import shutil
from pathlib import Path

from avf.files import whole_file
from avf.video.model_file import fetch_face_model


def run(output: Path) -> None:
    with whole_file(output) as partial:
        shutil.copyfile(fetch_face_model(), partial)
