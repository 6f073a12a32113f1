"""One fold's `cca_window` models, at the τ with the fewest errors on clean speech."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.archive import Archive
from avf.steps.recognition.material import Tokens


def run(
    output: Path,
    tokens: str,
    fold: str,
    taus: list[int],
    models: list[str],
    tested: list[str] | None,
) -> None:
    """Judged on the training part's inner scores or, as published, on the `tested` scores."""
    table = Tokens(tokens)
    train = table.training(fold)
    if tested:
        scores = [Archive(path)["scores"] for path in tested]
        errors = [((s.argmax(axis=1) != table.label) & np.isfinite(s[:, 0])).sum() for s in scores]
    else:
        scores = [Archive(path)["tuning_scores"][0] for path in models]
        errors = [(s.argmax(axis=1) != table.label[train]).sum() for s in scores]
    best = int(np.argmin(errors))
    archive.save(output, {**Archive(models[best]), "tau": taus[best]})
