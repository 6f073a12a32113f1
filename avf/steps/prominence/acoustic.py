"""One speaker's acoustic features in one condition."""

from pathlib import Path

from avf import archive
from avf.audio.band import FULL_BAND, limit_band
from avf.audio.pitch import pitch_range
from avf.prominence.acoustic import acoustic_features, spoken_part
from avf.steps.mixing import Mixer
from avf.steps.prominence.material import Words, by_cue

RANGE_FROM = 30  # utterances


def run(
    output: Path,
    words: list[str],
    sound: str,
    noise: str | None,
    snr: float | None,
    contour: int,
    per_clip: bool,
) -> None:
    """The pitch range is the speaker's or, as for a new recording, `per_clip`."""
    utterances, sounds = list(Words(words).utterances()), archive.Archive(sound)
    band = archive.Archive(words[0])["band"] or FULL_BAND
    sample = utterances[:: len(utterances) // RANGE_FROM + 1]
    clean = [spoken_part(sounds.field(name, "samples"), spans)[0] for name, spans in sample]
    limits, mix = None if per_clip else pitch_range(clean), Mixer(noise, snr, band)
    features = [
        acoustic_features(limit_band(mix(name, sounds[name]), band), spans, limits, contour=contour)
        for name, spans in utterances
    ]
    archive.save(output, by_cue(features))
