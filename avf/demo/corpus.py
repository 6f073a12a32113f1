"""What each synthetic speaker says. It follows from the config, before any clip is rendered."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from avf.corpus.words import Word
from avf.demo import script
from avf.parts import Part
from avf.seeds import draw


def isolated_words(*, words: int, takes: int) -> dict[str, str | None]:
    """Each take's name and word."""
    vocabulary = script.VOCABULARY[:words]
    return {f"{word}_{take + 1}": word for word in vocabulary for take in range(takes)}


def sentences(*, sentences: int) -> dict[str, str | None]:
    """Each take's name. The words are drawn at random."""
    return {f"{number + 1:04}": None for number in range(sentences)}


@dataclass
class Take:
    """One clip. A sentence has no `label`, and simulated annotators' levels on its `words`."""

    id: str
    label: str | None
    words: list[Word]
    performance: script.Performance
    head: np.ndarray  # (video frames, 2): the head's shift in pixels
    rng: np.random.Generator  # for what is left to draw

    @property
    def landmarks(self) -> list[float]:
        """In the first frame. They are given, so that the demo needs no download."""
        return (script.LANDMARKS + self.head[0]).round(1).ravel().tolist()


@dataclass
class DemoSpeaker:
    number: int
    lines: Part  # `isolated_words` or `sentences`
    size: dict[str, int]  # its arguments
    framing: str
    seed: int

    @property
    def name(self) -> str:
        return f"s{self.number:02}"

    def traits(self) -> tuple[np.ndarray, float, np.ndarray]:
        """The face's looks from 0 to 1, the pitch in Hz, and (phones, 8) factors of an accent."""
        rng = np.random.default_rng(draw(self.seed, "demo", self.number))
        looks, pitch = rng.random(5), rng.uniform(95, 230)
        accent = np.exp(rng.normal(0, 0.04, (len(script.PHONES), 8)))
        accent[:, :3] *= (pitch / 150) ** 0.2
        return looks, pitch, accent

    def takes(self) -> Iterator[Take]:
        _, _, accent = self.traits()
        for name, label in self.lines(**self.size).items():
            rng = np.random.default_rng(draw(self.seed, "demo", self.number, name))
            head_rng, annotators_rng = rng.spawn(2)
            texts, emphasis = ([label], np.zeros(1)) if label else script.sentence(rng)
            performance = script.speak(texts, emphasis, accent, rng)
            words = [] if label else script.annotate(performance.words, emphasis, annotators_rng)
            head = script.head_path(performance, head_rng)
            yield Take(f"{self.name}_{name}", label, words, performance, head, rng)
