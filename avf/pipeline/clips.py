"""The one way from stored records to the clips that extractors see."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from avf import archive
from avf.audio.band import FULL_BAND, kilohertz, limit_band
from avf.audio.encoders import Encoder
from avf.audio.noise import Noise
from avf.clip import Clip
from avf.corpus.decoded import Decoded
from avf.corpus.listings import StoredFiles, read_listing
from avf.corpus.stored_features import read_features
from avf.degradation import Treatment, degrade
from avf.errors import AvfError
from avf.parts import DEGRADATIONS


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
    """Puts utterances into a condition. Without `treatments`, they stay clean."""

    def __init__(
        self, treatments: Sequence[Treatment], noise: Path | None, band: float | None
    ) -> None:
        self._treatments, self._noise = treatments, {}
        if noise:
            self._noise["noise"] = archive.load(noise, Noise).limited_to(band or FULL_BAND)

    def __call__(self, clip: Clip) -> Clip:
        for treatment in self._treatments:
            is_noise = treatment.degradation == DEGRADATIONS["noise"]
            clip = degrade(treatment, clip, **(self._noise if is_noise else {}))
        return clip


def encoder_options(encoder: Path | None, layer: int | None) -> dict[str, Any]:
    """For the extractor, if it is a pretrained encoder."""
    return {"encoder": archive.load(encoder, Encoder), "layer": layer} if encoder else {}


def band_within(corpus_band: float | None, wanted: float | None) -> float | None:
    """In Hz. A sweep can narrow the band that the clips were screened for, but not widen it."""
    if corpus_band and wanted and wanted > corpus_band:
        swept, most = kilohertz(wanted), kilohertz(corpus_band)
        raise AvfError(f"the sweep's band of {swept} is above the study's, which is {most}")
    return corpus_band and (wanted or corpus_band)


def within_band(clip: Clip, band: float | None) -> Clip:
    if clip.sound is None or not band:
        return clip
    return replace(clip, sound=limit_band(clip.sound, band))
