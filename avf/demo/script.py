"""What the synthetic speakers say, as articulation every 10 ms. Each letter is one phone."""

from dataclasses import dataclass

import numpy as np

from avf.corpus.words import Word
from avf.rates import FRAME_RATE

# Formants in Hz, voice and friction gain, the friction's pitch, lip opening and width, seconds.
PHONES = {
    " ": (500, 1500, 2500, 0.0, 0.0, 3000, 0.05, 1.0, 0.0),
    "a": (730, 1200, 2500, 1.0, 0.0, 3000, 1.00, 1.0, 0.13),
    "e": (530, 1800, 2500, 0.9, 0.0, 3000, 0.65, 1.1, 0.12),
    "i": (320, 2250, 2900, 0.7, 0.0, 3000, 0.35, 1.2, 0.11),
    "o": (520, 900, 2400, 0.9, 0.0, 3000, 0.65, 0.8, 0.12),
    "u": (340, 850, 2300, 0.7, 0.0, 3000, 0.30, 0.7, 0.11),
    "m": (270, 1100, 2300, 0.25, 0.0, 3000, 0.00, 1.0, 0.08),
    "n": (270, 1500, 2600, 0.25, 0.0, 3000, 0.25, 1.05, 0.08),
    "b": (250, 900, 2200, 0.08, 0.03, 1000, 0.00, 1.0, 0.07),
    "d": (250, 1700, 2700, 0.08, 0.03, 3500, 0.25, 1.05, 0.07),
    "f": (400, 1100, 2300, 0.0, 0.05, 4500, 0.12, 1.0, 0.09),
    "s": (400, 1600, 2700, 0.0, 0.10, 5500, 0.20, 1.1, 0.09),
}
VOICE, FRICTION, HISS, OPENING, WIDTH = 3, 4, 5, 6, 7  # columns after the formants
# Pairs of words that differ in their first phone, which sounds alike and looks different.
VOCABULARY = [
    first + "aiueo"[pair % 5] + ("ni", "su", "do", "be")[pair % 4] + "ma"
    for pair in range(60)
    for first in ("mn", "bd", "fs")[pair % 3]
]
SLOTS = (
    ("same", "mune"),
    ("bada", "fine", "nobe"),
    ("on", "in"),
    ("be", "de", "fa", "su"),
    ("nume", "sebo", "din"),
    ("ma", "sun"),
)
EMPHASISED_SHARE = 0.4
VIDEO_RATE = 25
LIP_LEAD = 0.04  # seconds by which the picture is early
LANDMARKS = np.array([(62, 64), (98, 64), (80, 86), (66, 106), (94, 106)], float)


@dataclass
class Performance:
    """`articulation` has the columns of `PHONES`. `stress` is about 1 under emphasis, else 0."""

    words: list[Word]
    articulation: np.ndarray
    stress: np.ndarray
    melody: np.ndarray  # semitones
    nod: np.ndarray  # pixels

    @property
    def duration(self) -> float:
        return len(self.nod) / FRAME_RATE

    def filmed_rows(self) -> np.ndarray:
        """The row that each video frame shows."""
        moments = np.arange(0, self.duration, 1 / VIDEO_RATE)
        return np.minimum(((moments + LIP_LEAD) * FRAME_RATE).astype(int), len(self.nod) - 1)


def _smooth(values: np.ndarray, width: int) -> np.ndarray:
    padded = np.pad(values, [(width // 2,) * 2] + [(0, 0)] * (values.ndim - 1), "edge")
    taper = np.hanning(width + 2)[1:-1]
    return np.lib.stride_tricks.sliding_window_view(padded, width, axis=0) @ (taper / taper.sum())


def speak(
    texts: list[str], emphasis: np.ndarray, accent: np.ndarray, rng: np.random.Generator
) -> Performance:
    """`accent` scales each phone's row for one speaker. Each cue follows emphasis only loosely."""
    rows: list[np.ndarray] = []
    words = []

    def add(phone: str, seconds: float, cues: np.ndarray) -> None:
        row = np.array(PHONES[phone][:-1]) * accent[list(PHONES).index(phone)]
        row *= np.exp(rng.normal(0, (0.07, 0.07, 0.04, 0.2, 0.3, 0.1, 0.15, 0.04)))
        row[OPENING] *= np.exp(0.2 * cues[3])
        rows.extend([np.r_[row, cues]] * max(round(seconds * FRAME_RATE), 2))

    add(" ", rng.uniform(0.2, 0.3), np.zeros(5))
    for text, strength in zip(texts, emphasis, strict=True):
        cues, start = strength + rng.normal(0, 0.6, 5), len(rows) / FRAME_RATE
        for phone in text:
            add(phone, PHONES[phone][-1] * np.exp(0.15 * cues[4] + rng.normal(0, 0.12)), cues)
        words.append(Word(text, start, len(rows) / FRAME_RATE, {}))
        if rng.random() < 0.15:
            add(" ", rng.uniform(0.03, 0.1), np.zeros(5))
    add(" ", rng.uniform(0.2, 0.3), np.zeros(5))
    table = np.array(rows)
    stress, melody, nod = _smooth(table[:, 8:11], 15).T
    return Performance(
        words,
        _smooth(table[:, :8], 5),
        stress,
        2 * melody - np.linspace(-1, 2, len(rows)),
        1.2 * nod,
    )


def sentence(rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
    """Its words, and each one's emphasis: about 1 for at most one of them, else 0."""
    emphasis = np.zeros(len(SLOTS))
    emphasis[rng.integers(len(SLOTS))] = rng.uniform(0.9, 1.4) * (rng.random() < EMPHASISED_SHARE)
    return [str(rng.choice(slot)) for slot in SLOTS], emphasis


def head_path(performance: Performance, rng: np.random.Generator) -> np.ndarray:
    """(video frames, 2): the head's shift in pixels, as it sways and nods."""
    rows = performance.filmed_rows()
    shift = rng.normal(0, 0.15, (len(rows), 2)).cumsum(axis=0) + rng.normal(0, 1.5, 2)
    shift[:, 1] += performance.nod[rows]
    return shift


def annotate(words: list[Word], emphasis: np.ndarray, rng: np.random.Generator) -> list[Word]:
    """The words with the levels 0 to 3 that three simulated annotators give."""
    impressions = 0.4 + 1.8 * emphasis + rng.normal(0, 0.5, (3, len(words)))
    levels = np.clip(np.round(impressions), 0, 3).astype(int).T.tolist()
    tiers = [f"prominence-{annotator}" for annotator in "abc"]
    return [
        word._replace(levels=dict(zip(tiers, marks, strict=True)))
        for word, marks in zip(words, levels, strict=True)
    ]
