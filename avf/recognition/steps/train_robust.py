"""The `TrainedRobust` recogniser of one fold or, for the final model, of none."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.clip import Timed
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader
from avf.recognition.robust import TrainedRobust
from avf.recognition.robust_training import fit_robust
from avf.recognition.steps.records import MelBank, read_frames
from avf.recognition.streams import state_counts
from avf.recognition.tokens import Tokens
from avf.seeds import draw


def run(
    output: Path,
    *,
    tokens: Path,
    spectra: Path | None,
    mel_bank: Path | None,
    tracks: list[Path],
    fold: str | None,
    extractor: Extractor,
    states_per_phone: int,
    phones: list[int] | None,
    inner_folds: int,
    seed: int,
) -> None:
    table, read = archive.load(tokens, Tokens), ClipReader(tracks=tracks)

    def lips_of(which: np.ndarray) -> list[Timed]:
        return [extractor(clip) for clip in table.clips(read, which)] if tracks else []

    train, test = table.training(fold), table.testing(fold)
    lengths, labels, words = table.lengths[train], table.labels[train], len(table.vocabulary)
    model = fit_robust(
        read_frames(spectra, train) if spectra else None,
        lips_of(train),
        lengths,
        labels,
        state_counts(lengths, labels, words, phones=phones, per_phone=states_per_phone),
        bank=archive.load(mel_bank, MelBank).filters if mel_bank else None,
        inner=table.inner_folds(fold, inner_folds, seed),
        new_voices=table.has_unseen_speakers(fold),
        open_set=fold is None,
        seed=draw(seed, "robust"),
    )
    test_lips = model.project_lips(lips_of(test), table.lengths[test].tolist())
    archive.save(output, TrainedRobust(model, test_lips))
