"""The robust recogniser for one fold, with that fold's test lips on its components."""

from itertools import repeat
from pathlib import Path
from typing import Any

from avf import archive
from avf.recognition.lips import project
from avf.recognition.robust_training import fit_robust
from avf.recognition.streams import state_counts
from avf.seeds import draw
from avf.steps.recognition.material import Tokens, read_frames


def run(
    output: Path,
    tokens: str,
    fold: str | None,
    spectra: str | None,
    bank: str | None,
    tracks: dict[str, str],
    topology: dict[str, Any],
    inner_folds: int,
    seed: int,
) -> None:
    table = Tokens(tokens)
    train, test = table.training(fold), (table.fold == fold).nonzero()[0]
    lengths, labels = table.span[train, 1], table.label[train]
    model = fit_robust(
        read_frames(spectra, train) if spectra else None,
        table.lips(tracks, train) if tracks else None,
        lengths,
        labels,
        state_counts(lengths, labels, len(table.vocabulary), **topology),
        bank=archive.Archive(bank)["bank"] if bank else None,
        inner=table.inner_folds(fold, inner_folds, seed),
        new_voices=table.has_unseen_speakers(fold),
        open_set=fold is None,
        seed=draw(seed, "robust"),
    )
    lips = None
    if model.components is not None and len(test):
        lips = project(
            table.lips(tracks, test), table.span[test, 1].tolist(), repeat(model.components)
        )
    archive.save(output, {"model": model, "test_lips": lips})
