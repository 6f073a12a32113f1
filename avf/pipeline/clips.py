"""The one way from stored records to the clips that extractors see."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from avf import archive
from avf.audio.band import FULL_BAND
from avf.audio.noise import Noise
from avf.clip import Clip
from avf.conditions import Treatment
from avf.corpus.decoded import Decoded
from avf.corpus.listings import StoredFiles, read_listing
from avf.corpus.stored_features import read_features
from avf.seeds import draw


class ClipReader:
    """Gives an utterance's clip by id, from the speakers' files of sound, tracks or features."""

    def __init__(
        self, sounds: Sequence[Path] = (), tracks: Sequence[Path] = (), stored: Sequence[Path] = ()
    ) -> None:
        self._decoded = Decoded.from_files(sounds, tracks)
        listings = [read_listing(path, StoredFiles) for path in stored]
        self._stored = {name: listing for listing in listings for name in listing.files}

    def __call__(self, name: str) -> Clip:
        clip = self._decoded.clip(name)
        if listing := self._stored.get(name):
            with listing.files[name].unchanged() as path:
                clip.stored = read_features(path, listing.rate)
        return clip


class Degrader:
    """Puts clips into a condition. Without a `treatment`, they stay clean."""

    def __init__(self, treatment: Treatment | None, noise: Path | None, band: float | None) -> None:
        self._treatment, self._options = treatment, {}
        if noise:
            self._options["noise"] = archive.load(noise, Noise).limited_to(band or FULL_BAND)

    def __call__(self, name: str, clip: Clip) -> Clip:
        if not (treatment := self._treatment):
            return clip
        rng = np.random.default_rng(draw(treatment.seed, name, treatment.name))
        return treatment.degradation(clip, treatment.level, rng, **self._options)
