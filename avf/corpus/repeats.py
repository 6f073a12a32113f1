"""The same speech under two ids, which would be counted twice or sit on both sides of a split."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from avf.corpus.words import Word, word_key

SKETCH_SIZE = 16
ALIKE = 1 - 1e-5  # the cosine of two sketches; leaves room for rounding to 16 bits
ONE_ROW_ADVICE = "move start and end so that each word is in one row"
SIGNS = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), 4099 * SKETCH_SIZE)


def shifted(words: Sequence[Word], seconds: float) -> list[Word]:
    return [Word(word.text, word.start + seconds, word.end + seconds, {}) for word in words]


def shared_words(rows: Mapping[str, Sequence[Word]]) -> Iterator[tuple[str, str, Word]]:
    """Two ids and a word that both hold, once for each such pair of rows of one recording."""
    in_order = sorted((word.start, name, word) for name, words in rows.items() for word in words)
    sounding: list[tuple[str, Word]] = []
    seen = set()
    for _, name, word in in_order:
        sounding = [(other, earlier) for other, earlier in sounding if earlier.end > word.start]
        for other, earlier in sounding:
            overlap = min(earlier.end, word.end) - word.start
            shorter = min(earlier.end - earlier.start, word.end - word.start)
            same = word_key(earlier.text) == word_key(word.text) and overlap > shorter / 2
            if same and other != name and frozenset((other, name)) not in seen:
                seen.add(frozenset((other, name)))
                yield other, name, word
        sounding.append((name, word))


def sketch(values: np.ndarray) -> list[float]:
    """A random projection to a unit vector, which no file format or gain changes."""
    flat = np.pad(values.ravel(), (0, -values.size % SKETCH_SIZE))
    sums = (flat * np.resize(SIGNS, len(flat))).reshape(-1, SKETCH_SIZE).sum(axis=0, dtype=float)
    return (sums / (np.linalg.norm(sums) or 1)).round(6).tolist()


def alike_sketches(sketches: Sequence[Sequence[float]]) -> Iterator[tuple[int, int]]:
    """Pairs of indices, the lower first."""
    vectors = np.reshape(sketches, (-1, SKETCH_SIZE))
    order = np.argsort(vectors[:, 0], kind="stable")
    vectors = vectors[order]
    # Only neighbours along one axis can be alike.
    ends = np.searchsorted(vectors[:, 0], vectors[:, 0] + np.sqrt(2 * (1 - ALIKE)))
    for i, end in enumerate(ends):
        for j in i + 1 + np.flatnonzero(vectors[i + 1 : end] @ vectors[i] > ALIKE):
            yield min(order[i], order[j]), max(order[i], order[j])
