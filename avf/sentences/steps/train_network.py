"""The network of the sound, the lips or one of the user's features, for one fold or for none."""

from pathlib import Path

from avf import archive
from avf.recognition.steps.records import MelBank
from avf.seeds import draw
from avf.sentences.steps.records import Sentences, read_training_part, read_utterances
from avf.sentences.training import fit_network


def run(
    output: Path,
    *,
    tokens: Path,
    alignment: Path,
    frames: list[Path],
    mel_bank: Path | None,
    source: str,
    fold: str | None,
    epochs: int | None,
    inner_folds: int,
    seed: int,
) -> None:
    """`frames` are clean and then, for a feature that hears, in made-up noise."""
    table = archive.load(tokens, Sentences)
    part = read_training_part(
        table, alignment, frames[:1], [source], fold=fold, inner_folds=inner_folds, seed=seed
    )
    trained = fit_network(
        part,
        source,
        noisy=[read_utterances([path], [source], table.training(fold)) for path in frames[1:]],
        bank=archive.load(mel_bank, MelBank).filters if mel_bank else None,
        new_voices=table.has_unseen_speakers(fold),
        epochs=epochs,
        seed=draw(seed, "network", source),
    )
    archive.save(output, trained)
