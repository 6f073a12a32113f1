"""What a network learns from: sound, lips or any feature, varied afresh each time it is shown.

All frames are 10 ms apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from avf.clip import Timed
from avf.frames import Frames
from avf.recognition import augment
from avf.recognition.lips import fit_components, on_components, project, sample_of
from avf.recognition.state_network import sound_inputs

QUIET_SHARE = 0.2
QUIET_SNRS, NOISY_SNRS = (25.0, 60.0), (-10.0, 20.0)
LIP_INPUTS, FEATURE_INPUTS = 80, 96  # principal components
LIP_BASIS = 160  # components within which a moved picture is worked out
MOVES, MOVED_SHARE = 96, 0.8
WHITENING = 0.5  # 1 would give every component the same variance
STILL = 1e-3  # the spread of a lip component that is rounding alone
MIXING = 0.5
GRAIN = 0.05  # of the inputs' root mean square


def _scales(components: np.ndarray, least: float = 1e-20) -> np.ndarray:
    """For (frames, components). The result has a root mean square of 1."""
    spreads = components.std(axis=0)
    if spreads.max() < least:  # nothing moves
        return np.ones_like(spreads)
    scales = (spreads + 1e-3 * spreads.max()) ** -WHITENING
    return scales / (np.sqrt(np.square(spreads * scales).mean()) + 1e-6)


def _grainy(frames: Frames, rng: np.random.Generator) -> Frames:
    return frames.like(frames.data + GRAIN * augment.normal_like(frames.data, rng))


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


@dataclass
class LipSpace:
    basis: np.ndarray  # (pixels, `LIP_BASIS`) of principal components
    axes: np.ndarray  # (pixels, `LIP_INPUTS`): the first of those, scaled for a network

    @classmethod
    def of(cls, lips: Sequence[Timed]) -> "LipSpace":
        mirrored = [Timed(times, images[..., ::-1]) for times, images in lips]
        basis = fit_components([*lips, *mirrored], LIP_BASIS)
        sample = on_components(sample_of(lips), basis[:, :LIP_INPUTS])
        scales = _scales(Frames.of([values for _, values in sample]).centred().data, STILL)
        return cls(basis, basis[:, :LIP_INPUTS] * scales)

    @property
    def unmoved(self) -> np.ndarray:
        """From the basis to the axes."""
        return self.basis.T @ self.axes


class LipLessons:
    """The images are shifted, turned, scaled and mirrored. `frames` are on the space's basis.

    For `new_faces`, the components are also mixed at random.
    """

    def __init__(
        self, frames: Frames, space: LipSpace, rng: np.random.Generator, *, new_faces: bool
    ) -> None:
        self._sequences, self._new_faces = frames.split(), new_faces
        self.axes: np.ndarray | None = space.axes
        self._unmoved = space.unmoved
        moved = (augment.moved_components(space.axes, rng) for _ in range(MOVES))
        self._moves = [space.basis.T @ axes for axes in moved]

    def _move(self, rng: np.random.Generator) -> np.ndarray:
        move = self._moves[rng.integers(MOVES)] if rng.random() < MOVED_SHARE else self._unmoved
        if self._new_faces:
            size = move.shape[1]
            move = move + move @ rng.standard_normal((size, size), np.float32) * (
                MIXING / size**0.5
            )
        return move * float(np.exp(rng.normal(0, 0.15)))

    def vary(self, which: np.ndarray, rng: np.random.Generator) -> Frames:
        return _grainy(Frames.of([self._sequences[each] @ self._move(rng) for each in which]), rng)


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
