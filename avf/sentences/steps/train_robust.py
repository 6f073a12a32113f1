"""The two networks with their weights, for one fold or for none."""

from pathlib import Path

from avf import archive
from avf.parts import MODALITIES
from avf.recognition.steps.records import MelBank
from avf.seeds import draw
from avf.sentences.steps.records import Sentences, read_training_part
from avf.sentences.streams import TrainedStream
from avf.sentences.training import fit_fused


def run(
    output: Path,
    *,
    tokens: Path,
    alignment: Path,
    networks: list[Path],
    frames: list[Path],
    mel_bank: Path,
    fold: str | None,
    inner_folds: int,
    seed: int,
) -> None:
    """`networks` and `frames` are those of the sound, and then of the lips."""
    table = archive.load(tokens, Sentences)
    part = read_training_part(
        table, alignment, frames, MODALITIES, fold=fold, inner_folds=inner_folds, seed=seed
    )
    heard, seen = (archive.load(path, TrainedStream) for path in networks)
    bank = archive.load(mel_bank, MelBank).filters
    archive.save(output, fit_fused(part, heard, seen, bank, draw(seed, "robust")))
