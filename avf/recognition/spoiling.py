"""Made-up faults of the picture, from which `robust` learns when not to trust it."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter

from avf.clip import Timed
from avf.video.degradations import shown_frames


def _spoiled(scene: Timed, other: Timed, rng: np.random.Generator) -> Timed:
    times, images = scene
    match rng.choice(["other", "other", "lost", "lost", "blur", "grain", "displaced", "covered"]):
        case "other":  # a sound mouth that says something else
            return other
        case "lost":
            images = images[shown_frames(times, rng.uniform(0.1, 1.1), rng)]
        case "blur":
            sigma = rng.uniform(1, 6)
            images = gaussian_filter(images, (0, sigma, sigma), mode="nearest")
        case "grain":
            images = images + rng.uniform(5, 80) * rng.standard_normal(images.shape, np.float32)
        case "displaced":
            images = np.roll(images, rng.integers(-10, 11, 2), (1, 2))
        case "covered":
            top, left = rng.integers(0, 16, 2)
            images = images.copy()
            images[:, top : top + 18, left : left + 18] = rng.integers(256)
    return Timed(times, images)


def spoiled(scenes: Sequence[Timed], rng: np.random.Generator) -> Iterator[Timed]:
    """Each scene's (frames, 32, 32) lips with one fault, of a random kind and strength."""
    for scene in scenes:
        yield _spoiled(scene, scenes[int(rng.integers(len(scenes)))], rng)
