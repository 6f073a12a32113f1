"""One fold's principal `Components` of the lips, or of one of the user's features."""

from itertools import repeat
from pathlib import Path

from avf import archive
from avf.recognition.lips import fit_components, project
from avf.recognition.steps.records import Components, SourceFrames
from avf.recognition.tokens import Tokens


def run(
    output: Path, *, tokens: Path, frames: Path, fold: str, source: str, components: int
) -> None:
    table, clean = archive.load(tokens, Tokens), archive.load(frames, SourceFrames)
    axes = fit_components(clean.extracted.split(table.training(fold)), components)
    projected = project(clean.extracted.split(), clean.lengths.tolist(), repeat(axes))
    archive.save(output, Components(source, axes, projected))
