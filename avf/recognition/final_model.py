"""The model that `avf recognize` applies: `robust`, with all that it takes to get its features."""

from dataclasses import dataclass

import numpy as np

from avf.clip import Clip
from avf.parts import EXTRACTORS
from avf.recognition.features import spectra_of
from avf.recognition.robust import Robust


@dataclass
class TokenSettings:
    framing: str
    padding: float  # seconds
    longest_token: int  # frames that 95% of the training tokens stay within
    voiced: bool  # whether most training tokens were
    strips_silence: bool  # whether digital silence is no part of a token


@dataclass
class RecognitionModel:
    vocabulary: list[str]
    settings: TokenSettings
    model: Robust
    bank: np.ndarray | None  # the mel filters, if the model hears
    band: float | None  # in Hz

    @property
    def modalities(self) -> set[str]:
        return set(max(self.model.fusions, key=len).split("+"))

    def __call__(self, clip: Clip, span: tuple[int, int]) -> tuple[np.ndarray, float]:
        """For the token in `span`: (words,) probabilities, and its chance of being any of them."""
        token, spectra, lips = clip.cut(span), None, None
        if token.sound is not None and self.bank is not None:
            spectra = spectra_of([token], EXTRACTORS["mel"], self.bank)
        if token.track:
            lips = self.model.project_lips([EXTRACTORS["lips"](token)], [span[1]])
        log_chances, familiarity = self.model.with_familiarity(spectra, lips)
        return np.exp(log_chances[0]), float(familiarity[0])
