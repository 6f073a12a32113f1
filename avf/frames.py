"""Many sequences of feature frames in one array, so that nothing loops over them in Python."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass
class Frames:
    """`data` is (frames, dimensions); the sequences follow one another."""

    data: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, sequences: Sequence[np.ndarray]) -> "Frames":
        return cls(np.concatenate(sequences), np.array([len(s) for s in sequences]))

    @classmethod
    def joined(cls, parts: Sequence["Frames"]) -> "Frames":
        data = np.concatenate([part.data for part in parts])
        return cls(data, np.concatenate([part.lengths for part in parts]))

    @property
    def starts(self) -> np.ndarray:
        """(sequences,): each one's first row."""
        return np.cumsum(self.lengths) - self.lengths

    def spread(self, per_sequence: np.ndarray) -> np.ndarray:
        """Each sequence's value, once for each of its frames."""
        return np.repeat(per_sequence, self.lengths, axis=0)

    def positions(self) -> np.ndarray:
        """(frames,): each frame's index within its sequence."""
        return np.arange(self.lengths.sum()) - self.spread(self.starts)

    def like(self, data: np.ndarray) -> "Frames":
        """Other `data` for the same sequences."""
        return Frames(data, self.lengths)

    def split(self) -> list[np.ndarray]:
        return np.split(self.data, self.starts[1:])

    def select(self, which: np.ndarray) -> "Frames":
        """The sequences of a mask or of indices."""
        chosen = Frames(self.data, self.lengths[which])
        rows = np.arange(chosen.lengths.sum()) + chosen.spread(self.starts[which] - chosen.starts)
        return chosen.like(self.data.take(rows, axis=0))

    def batches(self, frames: int) -> list[np.ndarray]:
        """The indices of runs of sequences that have about so many `frames` together."""
        batch = np.cumsum(self.lengths) // frames
        return np.split(np.arange(len(batch)), np.flatnonzero(np.diff(batch)) + 1)

    def stretched(self, shortest: int) -> "Frames":
        """Slow down the sequences that are shorter than `shortest` by repeating frames."""
        if self.lengths.min() >= shortest:
            return self
        longer = Frames(self.data, np.maximum(self.lengths, shortest))
        within = (longer.positions() + 0.5) * longer.spread(self.lengths / longer.lengths)
        return longer.like(self.data[longer.spread(self.starts) + within.astype(int)])

    def every(self, step: int) -> "Frames":
        """Each sequence's first frame, and then each `step`-th."""
        return Frames(self.data[self.positions() % step == 0], -(-self.lengths // step))

    def repeated(self, step: int, lengths: np.ndarray) -> "Frames":
        """The way back from `every`, to sequences of these `lengths`."""
        fine = Frames(self.data, lengths)
        return fine.like(self.data[fine.spread(self.starts) + fine.positions() // step])

    def smoothed(self, reach: int) -> "Frames":
        """The mean over `reach` frames on either side, as far as the sequence goes."""
        sums = np.vstack([np.zeros_like(self.data[:1]), np.cumsum(self.data, axis=0, dtype=float)])
        rows, positions = np.arange(len(self.data)), self.positions()
        first = rows - np.minimum(positions, reach)
        end = rows + np.minimum(self.spread(self.lengths) - positions, reach + 1)
        return self.like((sums[end] - sums[first]) / (end - first)[:, None])

    def means(self) -> np.ndarray:
        """(sequences, dimensions)."""
        totals = np.add.reduceat(self.data, self.starts)
        return totals / self.lengths[:, None].astype(totals.dtype)

    def centred(self) -> "Frames":
        """Each sequence less its mean."""
        return self.like(self.data - self.spread(self.means()))

    def window(self, lags: Sequence[int], rows: slice = slice(None)) -> np.ndarray:
        """(frames, lags, dimensions). A sequence's first and last frames stand in beyond it."""
        at, starts = np.arange(*rows.indices(len(self.data))), self.starts
        sequence = np.searchsorted(starts, at, "right") - 1
        first = starts[sequence]
        wanted = np.clip(np.add.outer(lags, at), first, first + self.lengths[sequence] - 1)
        return self.data.take(wanted.T, axis=0)

    def deltas(self, reach: int) -> "Frames":
        """The least-squares slope per frame over `reach` frames on either side."""
        lags = np.arange(-reach, reach + 1)
        return self.like((lags / (lags @ lags)).astype(self.data.dtype) @ self.window(list(lags)))

    def with_deltas(self, reach: int) -> "Frames":
        return self.like(np.hstack([self.data, self.deltas(reach).data]))
