"""The `Alignment` of one fold's training part."""

from pathlib import Path

from avf import archive
from avf.recognition.lips import fit_components
from avf.sentences.alignment import Cues, align
from avf.sentences.steps.records import Sentences, read_utterances

LIP_COMPONENTS = 16


def run(
    output: Path, *, tokens: Path, frames: Path, source: str, fold: str | None, state_length: float
) -> None:
    table = archive.load(tokens, Sentences)
    train = table.training(fold)
    utterances = read_utterances([frames], [source], train)
    if source == "audio":
        cues = Cues.heard(utterances.spectra)
    else:
        axes = fit_components(utterances.sources[source], LIP_COMPONENTS)
        cues = Cues.seen(utterances.projected(source, axes))
    references = [table.references[number] for number in train]
    archive.save(output, align(cues, references, state_length))
