"""Every token's log mel spectra in one condition. Noise is added to whole utterances."""

from pathlib import Path

from avf import archive
from avf.audio.mfcc import log_mel
from avf.frames import Frames
from avf.recognition.sources import cut_sound
from avf.steps.mixing import Mixer
from avf.steps.recognition.material import Tokens


def run(
    output: Path,
    tokens: str,
    sounds: dict[str, str],
    bank: str,
    noise: str | None,
    snr: float | None,
) -> None:
    filters = dict(archive.Archive(bank))
    mix = Mixer(noise, snr, filters["band"])
    spectra = []
    for stored, name, spans in Tokens(tokens).records(sounds):
        samples = mix(name, stored[name])
        spectra += [log_mel(cut_sound(samples, span), filters["bank"]) for span in spans]
    archive.save(output, {"frames": Frames.of(spectra)})
