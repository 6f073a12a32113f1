"""What passes between recognition's steps."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avf import archive
from avf.frames import Frames
from avf.recognition.features import VIDEO_DELTA_REACH, audio_features


@dataclass
class MelBank:
    filters: np.ndarray  # (FFT bins, mel bands)
    band: float  # in Hz


@dataclass
class SourceFrames:
    """Every token's frames at 100 Hz: log mel spectra for `audio`, else principal components."""

    source: str
    frames: Frames


@dataclass
class Scores:
    values: np.ndarray  # (tokens, words), each token by its own fold's models; NaN if untested


@dataclass
class Decisions:
    """Of one method. Both arrays are (conditions, tokens)."""

    predicted: np.ndarray  # −1 for a token that is never tested
    weights: np.ndarray  # γ, or NaN if the fusion has none


def read_frames(path: Path, which: np.ndarray) -> Frames:
    return archive.load(path, SourceFrames).frames.select(which)


def read_sources(
    paths: Iterable[Path | None], which: np.ndarray, cepstra: int | None
) -> dict[str, Frames]:
    """The chosen tokens' feature vectors, with deltas, by source."""
    sources = {}
    for path in filter(None, paths):
        stored = archive.load(path, SourceFrames)
        frames = stored.frames.select(which)
        if cepstra and stored.source == "audio":
            sources[stored.source] = audio_features(frames, order=cepstra)
        else:
            sources[stored.source] = frames.with_deltas(VIDEO_DELTA_REACH)
    return sources
