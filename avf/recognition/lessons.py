"""What a network learns from: sound, lips or any feature, varied afresh each time it is shown.

All frames are 10 ms apart. A lesson's `vary` gives the chosen sequences as the network gets them.
"""

from collections.abc import Sequence
from itertools import repeat
from typing import Protocol

import numpy as np

from avf.clip import Timed
from avf.frames import Frames
from avf.recognition import augment
from avf.recognition.lips import fit_components, project

QUIET_SHARE = 0.2
QUIET_SNRS, NOISY_SNRS = (25.0, 60.0), (-10.0, 20.0)
LIP_INPUTS, FEATURE_INPUTS = 48, 96  # principal components
LIP_BASIS = 160  # components within which a moved picture is worked out
MOVES, MOVED_SHARE = 96, 0.8
WHITENING = 0.4  # 1 would give every component the same variance
GRAIN = 0.2  # of the inputs' root mean square


class Lessons(Protocol):
    axes: np.ndarray | None  # (pixels or dimensions, inputs); None for the sound

    def vary(self, which: np.ndarray, rng: np.random.Generator) -> Frames: ...


def sound_inputs(spectra: Frames) -> Frames:
    """Each band less its mean, in which loud frames count most: pauses must not move it."""
    loudness = np.sqrt(np.exp(spectra.data).mean(axis=1, keepdims=True))
    means = spectra.like(loudness * spectra.data).means() / spectra.like(loudness).means()
    return spectra.like((spectra.data - spectra.spread(means)) / 2)


def _scales(components: np.ndarray) -> np.ndarray:
    """For (frames, components). The result has a root mean square of 1."""
    spreads = components.std(axis=0)
    scales = (spreads + 1e-3 * spreads.max() + 1e-12) ** -WHITENING
    return scales / (np.sqrt(np.square(spreads * scales).mean()) + 1e-6)


def _grainy(frames: Frames, rng: np.random.Generator) -> Frames:
    return frames.like(frames.data + GRAIN * rng.standard_normal(frames.data.shape, np.float32))


class SoundLessons:
    """Shifted formants prepare for `new_voices`, but only blur the models of known ones."""

    axes: np.ndarray | None = None

    def __init__(self, spectra: Frames, bank: np.ndarray, *, new_voices: bool) -> None:
        self._spectra, self._bank, self._new_voices = spectra, bank, new_voices

    def vary(self, which: np.ndarray, rng: np.random.Generator) -> Frames:
        spectra, shape = self._spectra.select(which), (len(which), 1)
        if self._new_voices:
            spectra = augment.warp_spectra(spectra, rng)
        is_quiet = rng.random(shape) < QUIET_SHARE
        snrs = np.where(is_quiet, rng.uniform(*QUIET_SNRS, shape), rng.uniform(*NOISY_SNRS, shape))
        return sound_inputs(augment.add_noise(spectra, self._bank, rng, (snrs, snrs)))


class LipLessons:
    """The images are shifted, turned, scaled and mirrored. `pieces` cut the sequences anew."""

    def __init__(
        self,
        lips: Sequence[Timed],
        lengths: np.ndarray,
        pieces: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        mirrored = [Timed(times, images[..., ::-1]) for times, images in lips]
        basis = fit_components([*lips, *mirrored], LIP_BASIS)
        frames = project(lips, lengths.tolist(), repeat(basis))
        self._pieces = Frames(frames.data, pieces).split()
        scales = _scales(frames.data[:, :LIP_INPUTS])
        self.axes: np.ndarray | None = basis[:, :LIP_INPUTS] * scales
        self._unmoved = basis.T @ self.axes
        self._moves = [basis.T @ augment.moved_components(self.axes, rng) for _ in range(MOVES)]

    def _move(self, rng: np.random.Generator) -> np.ndarray:
        move = self._moves[rng.integers(MOVES)] if rng.random() < MOVED_SHARE else self._unmoved
        return move * float(np.exp(rng.normal(0, 0.15)))

    def vary(self, which: np.ndarray, rng: np.random.Generator) -> Frames:
        return _grainy(Frames.of([self._pieces[each] @ self._move(rng) for each in which]), rng)


class FeatureLessons:
    """From `copies` of the same sequences: clean and, if the feature hears, in noise."""

    def __init__(
        self, copies: Sequence[Sequence[Timed]], lengths: np.ndarray, pieces: np.ndarray
    ) -> None:
        axes = fit_components([each for copy in copies for each in copy], FEATURE_INPUTS)
        frames = [project(copy, lengths.tolist(), repeat(axes)).data for copy in copies]
        scales = _scales(frames[0])
        self.axes: np.ndarray | None = axes * scales
        self._copies = [Frames(data * scales, pieces).split() for data in frames]

    def vary(self, which: np.ndarray, rng: np.random.Generator) -> Frames:
        copies = rng.integers(len(self._copies), size=len(which))
        chosen = zip(copies, which, strict=True)
        return _grainy(Frames.of([self._copies[copy][each] for copy, each in chosen]), rng)
