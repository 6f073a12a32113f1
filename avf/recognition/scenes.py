"""Tokens as `robust` gets them: with the sound and the picture around each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from avf.clip import Clip, Timed
from avf.extraction import extract
from avf.frames import Frames
from avf.parts import Extractor
from avf.rates import FRAME_RATE

MARGIN = 100  # 10 ms frames on either side of a token, as far as the recording goes


def chosen(scenes: Sequence[Timed], which: np.ndarray) -> list[Timed]:
    return [scenes[token] for token in which] if scenes else []


@dataclass
class Scenes:
    """Times count from each token's start. What a modality lacks is None, or empty."""

    lengths: np.ndarray  # of the tokens, in 10 ms frames
    spectra: Frames | None  # log mel, of the tokens alone
    spectra_around: Sequence[Timed]  # needed only together with the lips
    lips_around: Sequence[Timed]

    def select(self, which: np.ndarray) -> "Scenes":
        """By indices."""
        spectra = self.spectra.select(which) if self.spectra else None
        around = chosen(self.spectra_around, which), chosen(self.lips_around, which)
        return Scenes(self.lengths[which], spectra, *around)


def token_frames(
    extractor: Extractor,
    utterances: Iterable[Clip],
    spans: Sequence[Sequence[int]],
    margin: int = 0,
    **options: object,
) -> Iterator[Timed]:
    """Each token's frames, timed from its start. It has an utterance, and a span as for `cut`."""
    clips = (clip.cut(span, margin) for clip, span in zip(utterances, spans, strict=True))
    for (first, _), (times, values) in zip(
        spans, extract(extractor, clips, **options), strict=True
    ):
        yield Timed(times - min(first, margin) / FRAME_RATE, values)
