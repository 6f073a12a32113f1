"""One stream's scores in one condition: each token by its own fold's models, NaN if untested."""

from pathlib import Path
from typing import Any

import numpy as np

from avf import archive
from avf.recognition.streams import Stream
from avf.steps.recognition.material import Tokens, read_sources


def run(output: Path, tokens: str, folds: dict[str, dict[str, Any]], cepstra: int) -> None:
    table = Tokens(tokens)
    scores = np.full((len(table), len(table.vocabulary)), np.nan)
    for fold, own in folds.items():
        if len(test := np.flatnonzero(table.fold == fold)):
            stream = Stream.restore(archive.Archive(own["model"])["stream"])
            scores[test] = stream.score(read_sources(own["sources"], test, cepstra))
    archive.save(output, {"scores": scores})
