"""Put the face model where cluster nodes can read it: the user's file, or else YuNet."""

import shutil
from pathlib import Path

from avf.corpus.sources import Source
from avf.files import whole_file
from avf.video.face_model import fetch_face_model


def run(output: Path, *, file: Source | None) -> None:
    source = file or Source(str(fetch_face_model()))
    with whole_file(output) as unfinished, source.unchanged() as path:
        shutil.copyfile(path, unfinished)
