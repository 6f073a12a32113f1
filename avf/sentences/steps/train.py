"""One of the paper's streams, for one fold."""

from pathlib import Path

from avf import archive
from avf.recognition.methods import StreamRecipe
from avf.sentences.steps.records import Sentences, read_training_part
from avf.sentences.training import fit_gaussians


def run(
    output: Path,
    *,
    tokens: Path,
    alignment: Path,
    frames: list[Path],
    fold: str,
    recipe: StreamRecipe,
    cepstra: int | None,
    components: int | None,
    tau: int | None,
    mixtures: int,
    inner_folds: int,
    seed: int,
) -> None:
    table = archive.load(tokens, Sentences)
    part = read_training_part(
        table, alignment, frames, recipe.sources, fold=fold, inner_folds=inner_folds, seed=seed
    )
    trained = fit_gaussians(
        part, recipe, cepstra=cepstra, components=components, tau=tau, mixtures=mixtures
    )
    archive.save(output, trained)
