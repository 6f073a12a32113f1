"""The robust recogniser's log probabilities in one condition; NaN for untested tokens."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.frames import Frames
from avf.recognition.robust import Robust
from avf.steps.recognition.material import Tokens, read_frames


def run(output: Path, tokens: str, models: dict[str, str], spectra: str | None) -> None:
    table = Tokens(tokens)
    scores = np.full((len(table), len(table.vocabulary)), np.nan)
    for fold, path in models.items():
        if len(test := np.flatnonzero(table.fold == fold)):
            stored = archive.Archive(path)
            lips, heard = stored["test_lips"], read_frames(spectra, test) if spectra else None
            scores[test] = Robust.restore(stored["model"])(heard, lips and Frames(**lips))
    archive.save(output, {"scores": scores})
