"""Put a pretrained `Encoder` where cluster nodes can read it."""

import shutil
from contextlib import nullcontext
from pathlib import Path

from avf import archive
from avf.audio.encoders import store_encoder
from avf.corpus.sources import Source


def run(output: Path, *, name: str | None, revision: str | None, folder: Source | None) -> None:
    """The model has a `name` on the hub, or is the user's `folder`."""
    weights = output.with_suffix(".model")
    shutil.rmtree(weights, ignore_errors=True)
    with folder.unchanged() if folder else nullcontext(name or "") as origin:
        encoder = store_encoder(origin, revision, weights, folder.digest if folder else None)
    archive.save(output, encoder)
