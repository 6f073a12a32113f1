"""One `Noise`, made from the seed or decoded from the user's file."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.audio.built_in_noises import built_in_noise
from avf.audio.noise import Noise
from avf.corpus.media import read_all_sound
from avf.corpus.sources import Source
from avf.seeds import draw


def run(output: Path, *, name: str, file: Source | None, seed: int) -> None:
    if file:
        with file.unchanged() as path:
            samples = read_all_sound(path)
    else:
        samples = built_in_noise(name, np.random.default_rng(draw(seed, "noise", name)))
    archive.save(output, Noise.of(samples))
