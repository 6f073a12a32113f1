"""What passes between recognition's steps."""

from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import numpy as np

from avf import archive
from avf.extraction import Extracted
from avf.frames import Frames
from avf.recognition.features import VIDEO_DELTA_REACH, audio_features
from avf.recognition.lips import project
from avf.recognition.scenes import Scenes


@dataclass
class MelBank:
    filters: np.ndarray  # (FFT bins, mel bands)
    band: float  # in Hz


@dataclass
class SourceFrames:
    """Every token's frames from one extractor in one condition, timed from the token's start."""

    extracted: Extracted
    lengths: np.ndarray  # of the tokens, in 10 ms frames


@dataclass
class Components:
    source: str
    axes: np.ndarray  # (pixels or dimensions, components), from one fold's training part
    clean: Frames  # every token on those, at 100 Hz


@dataclass
class Scores:
    values: np.ndarray  # (tokens, words), each token by its own fold's models; NaN if untested


@dataclass
class TuningScores:
    """Of one fold's training part, each token by models that were trained without it."""

    values: np.ndarray  # (clean and noisy conditions, tokens, words); one condition if it is deaf


@dataclass
class Decisions:
    """Of one method. Both arrays are (conditions, tokens)."""

    predicted: np.ndarray  # −1 for a token that is never tested
    weights: np.ndarray  # γ, or NaN if the fusion has none


def read_frames(path: Path | None) -> SourceFrames | None:
    return archive.load(path, SourceFrames) if path else None


def read_sources(
    spectra: SourceFrames | None,
    components: Path | None,
    changed: SourceFrames | None,
    which: np.ndarray,
    cepstra: int | None,
) -> dict[str, Frames]:
    """The chosen tokens' feature vectors, with deltas, by source.

    `changed` has the other source's frames, if the condition makes them differ from the clean.
    """
    sources = {}
    if spectra and cepstra:
        sources["audio"] = audio_features(spectra.extracted.frames.select(which), order=cepstra)
    if components:
        fitted = archive.load(components, Components)
        frames = fitted.clean.select(which)
        if changed:
            tokens = changed.extracted.split(which)
            frames = project(tokens, frames.lengths.tolist(), repeat(fitted.axes))
        sources[fitted.source] = frames.with_deltas(VIDEO_DELTA_REACH)
    return sources


def read_scenes(spectra: Path | None, heard: Path | None, seen: Path | None) -> Scenes:
    """Of all tokens, from their own spectra and from the spectra and lips around them."""
    tokens, sound, picture = map(read_frames, (spectra, heard, seen))
    any_source = tokens or picture
    assert any_source
    return Scenes(
        any_source.lengths,
        tokens.extracted.frames if tokens else None,
        sound.extracted.split() if sound else [],
        picture.extracted.split() if picture else [],
    )
