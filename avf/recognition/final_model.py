"""The model that `avf recognize` applies: `robust`, with all that it takes to get its features."""

from dataclasses import dataclass

import numpy as np

from avf.clip import Clip
from avf.frames import Frames
from avf.parts import EXTRACTORS
from avf.recognition.robust import Robust
from avf.recognition.scenes import MARGIN, Scenes, token_frames
from avf.video import CropSettings


@dataclass
class TokenSettings:
    padding: float  # seconds
    longest_token: int  # frames that 95% of the training tokens stay within
    voiced: bool  # whether most training tokens were
    strips_silence: bool  # whether digital silence is no part of a token


@dataclass
class RecognitionModel:
    vocabulary: list[str]
    crop: CropSettings
    settings: TokenSettings
    model: Robust
    bank: np.ndarray | None  # the mel filters, if the model hears
    band: float | None  # in Hz

    @property
    def modalities(self) -> set[str]:
        return {modality for key in self.model.fusions for modality in key.split("+")}

    def __call__(self, clip: Clip, span: tuple[int, int]) -> tuple[np.ndarray, float]:
        """For the token in `span`: (words,) probabilities, and its chance of being any of them."""
        scenes, mel = Scenes(np.array([span[1]]), None, [], []), EXTRACTORS["mel"]
        if clip.sound is not None and self.bank is not None:
            (token,) = token_frames(mel, [clip], [span], bank=self.bank)
            scenes.spectra = Frames.of([token.values])
            scenes.spectra_around = list(token_frames(mel, [clip], [span], MARGIN, bank=self.bank))
        if clip.times is not None:
            scenes.lips_around = list(token_frames(EXTRACTORS["lips"], [clip], [span], MARGIN))
        log_chances, familiarity = self.model.with_familiarity(scenes)
        return np.exp(log_chances[0]), float(familiarity[0])
