"""Whole utterances in one condition, as the streams get them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from avf.clip import Timed
from avf.frames import Frames
from avf.recognition.lips import project

BATCH_FRAMES = 6_000  # scored at once: their states' scores then stay in the cache


@dataclass
class Utterances:
    """`sources` has "audio" (log mel spectra), "video" (lip images) or the user's features."""

    lengths: np.ndarray  # in 10 ms frames
    sources: Mapping[str, Sequence[Timed]]

    def select(self, which: np.ndarray) -> "Utterances":
        """By indices."""
        sources = {name: [every[i] for i in which] for name, every in self.sources.items()}
        return Utterances(self.lengths[which], sources)

    def batches(self) -> Iterator["Utterances"]:
        return map(self.select, Frames(np.empty(0), self.lengths).batches(BATCH_FRAMES))

    @property
    def spectra(self) -> Frames:
        return Frames.of([values for _, values in self.sources["audio"]])

    def projected(self, source: str, axes: np.ndarray) -> Frames:
        """On the `axes`, every 10 ms, and less each utterance's mean."""
        return project(self.sources[source], self.lengths.tolist(), repeat(axes))
