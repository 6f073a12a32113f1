"""One noise's samples, made from the seed or decoded from the user's file."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.audio.noise import built_in_noise
from avf.corpus.media import read_all_sound
from avf.seeds import draw


def run(output: Path, name: str, file: str | None, seed: int) -> None:
    rng = np.random.default_rng(draw(seed, "noise", name))
    samples = read_all_sound(file) if file else built_in_noise(name, rng)
    archive.save(output, {"samples": samples, "name": name, "seed": seed})
