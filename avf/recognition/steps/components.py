"""Every token's lips, or the user's stored features, on one fold's principal components."""

from itertools import repeat
from pathlib import Path

from avf import archive
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader
from avf.recognition.lips import fit_components, project
from avf.recognition.steps.records import SourceFrames
from avf.recognition.tokens import Tokens


def run(
    output: Path,
    *,
    tokens: Path,
    tracks: list[Path],
    stored: list[Path],
    fold: str,
    source: str,
    extractor: Extractor,
    components: int,
) -> None:
    table = archive.load(tokens, Tokens)
    extracted = [extractor(clip) for clip in table.clips(ClipReader(tracks=tracks, stored=stored))]
    axes = fit_components([extracted[token] for token in table.training(fold)], components)
    frames = project(extracted, table.lengths.tolist(), repeat(axes))
    archive.save(output, SourceFrames(source, frames))
