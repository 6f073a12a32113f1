"""The final prominence model: the learned method, trained on all speakers' clean speech."""

from pathlib import Path
from typing import Any

import numpy as np

from avf.archive import Archive
from avf.model_file import write_model
from avf.prominence import learned
from avf.prominence.splits import with_inner_folds
from avf.steps.prominence.material import Words


def run(
    output: Path,
    words: list[str],
    features: list[str],
    cues: dict[str, list[str]],
    settings: dict[str, Any],
    census: str,
    inner_folds: int,
    seed: int,
) -> None:
    """`cues` are by modality. Each modality also gets a fusion of its own, for clips with one."""
    table = Words(words)
    stored, keys = table.cues(features), learned.word_keys(list(table.word))
    untested = np.zeros(len(table), bool)
    split = with_inner_folds(
        untested, table.unit, table.speaker, table.label, folds=inner_folds, seed=seed
    )
    cues = cues | {"+".join(cues): [cue for own in cues.values() for cue in own]}
    values = {cue: learned.cue_table(cue, stored[cue]) for own in cues.values() for cue in own}
    scores = {
        cue: learned.out_of_sample(own, keys, table.label, split) for cue, own in values.items()
    }
    fusions = {}
    for name, own in cues.items():
        inputs = learned.beside_others(np.column_stack([scores[cue] for cue in own]), table.index)
        fusions[name] = {"cues": own, "stack": learned.fit_stack(inputs, table.label)}
    scorers = {cue: learned.fit_scorer(own, keys, table.label) for cue, own in values.items()}
    records = {"settings": settings, "scorers": scorers, "fusions": fusions}
    write_model(output, "prominence", {**records, "band": Archive(census)["band"]})
