"""The robust recognisers of one fold or, for the final model, of none."""

from pathlib import Path

from avf import archive
from avf.recognition.robust_training import fit_robust
from avf.recognition.steps.records import MelBank, read_scenes
from avf.recognition.streams import state_counts
from avf.recognition.tokens import Tokens
from avf.seeds import draw


def run(
    output: Path,
    *,
    tokens: Path,
    spectra: Path | None,
    spectra_around: Path | None,
    lips_around: Path | None,
    mel_bank: Path | None,
    fold: str | None,
    states_per_phone: int,
    phones: list[int] | None,
    epochs: int | None,
    inner_folds: int,
    seed: int,
) -> None:
    table = archive.load(tokens, Tokens)
    train = table.training(fold)
    scenes = read_scenes(spectra, spectra_around, lips_around).select(train)
    labels, words = table.labels[train], len(table.vocabulary)
    trained = fit_robust(
        scenes,
        labels,
        state_counts(scenes.lengths, labels, words, phones=phones, per_phone=states_per_phone),
        bank=archive.load(mel_bank, MelBank).filters if mel_bank else None,
        inner=table.inner_folds(fold, inner_folds, seed),
        new_voices=table.has_unseen_speakers(fold),
        open_set=fold is None,
        epochs=epochs,
        seed=draw(seed, "robust"),
    )
    archive.save(output, trained)
