"""An utterance's sound in one condition, for both studies and the report."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from avf.archive import Archive
from avf.audio.noise import Noise
from avf.seeds import draw


class Mixer:
    """`noise` is the noise step's output, or None for clean speech."""

    def __init__(self, noise: str | None, snr: float | None, band: float) -> None:
        self._stored, self._snr = Archive(noise) if noise else {}, snr
        self._noise = Noise(self._stored["samples"], band) if noise else None

    def __call__(self, utterance: str, sound: Mapping[str, Any]) -> np.ndarray:
        if self._noise is None or self._snr is None:
            return sound["samples"]
        offset = draw(self._stored["seed"], utterance, self._stored["name"])
        return self._noise.mix(sound["samples"], sound["level"], self._snr, offset)
