"""The resamples behind every interval. All methods share them, so comparisons are paired."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

JACKKNIFE_FROM = 3  # speakers
MOST_BLOCKS = 511  # of utterances; more are dealt into this many
NUDGE = 0.5  # a half-sample's weights are 1 ± this, so that none is empty
NORMAL_QUANTILE = NormalDist().inv_cdf(0.975)
# A statistic under each row of weights, given each item's unit and (rows, units) of weights.
Statistic = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _student_quantile(freedom: int, level: float) -> float:
    from scipy.special import stdtrit  # slow to import, and making replicates needs none

    return float(stdtrit(freedom, level))


def _balanced_halves(units: int, seed: int) -> np.ndarray:
    """(resamples, units) of ±1 with orthogonal columns, so a total's variance comes out exact."""
    rows = np.arange(1 << units.bit_length())[:, None]
    hadamard = np.where(np.bitwise_count(rows & np.arange(1, units + 1)) % 2, -1, 1)
    return hadamard * np.random.default_rng(seed).choice([-1, 1], units)


@dataclass
class Resampling:
    """Makes and reads `replicates`: a statistic on the data, on half-samples of the utterances
    and, with three speakers or more, without each speaker in turn.
    """

    block: np.ndarray  # each item's block of utterances
    speaker: np.ndarray
    halves: np.ndarray  # (resamples, blocks) of weights
    speakers: int  # 0 if there are too few to leave one out

    @classmethod
    def of(cls, speakers: Sequence[str], utterances: Sequence[str], seed: int) -> "Resampling":
        """Both sequences have an entry for each item."""
        block = np.unique(utterances, return_inverse=True)[1] % MOST_BLOCKS
        names, speaker = np.unique(speakers, return_inverse=True)
        halves = 1 + NUDGE * _balanced_halves(int(block.max()) + 1, seed)
        return cls(block, speaker, halves, len(names) if len(names) >= JACKKNIFE_FROM else 0)

    def replicates(self, statistic: Statistic) -> np.ndarray:
        """(1 + half-samples + speakers,) values of the statistic."""
        whole = np.ones(self.halves.shape[1])
        parts = [statistic(self.block, np.vstack([whole, self.halves]))]
        if self.speakers:
            parts.append(statistic(self.speaker, 1 - np.eye(self.speakers)))
        return np.concatenate(parts)

    def means(self, values: np.ndarray, sizes: np.ndarray | None = None) -> np.ndarray:
        """The replicates of the items' total value over their total size, which is 1 by default."""
        return self.replicates(
            lambda unit, weights: (
                weights @ np.bincount(unit, values) / (weights @ np.bincount(unit, sizes))
            )
        )

    def utterance_variance(self, replicates: np.ndarray) -> float:
        """Of the statistic, if only the utterances were drawn anew."""
        deviations = replicates[1 : 1 + len(self.halves)] - replicates[0]
        deviations = deviations[np.isfinite(deviations)]
        return float(np.square(deviations).sum() / max(len(deviations), 1)) / NUDGE**2

    def utterance_reach(self, variance: float, *, as_floor: bool = False) -> float:
        """Half the width of a 95% interval with this variance.

        The wider of two such intervals would cover 99%, so a floor to the speakers' is for 90%.
        """
        level = 0.95 if as_floor and self.speakers else 0.975
        return _student_quantile(max(self.halves.shape[1] - 1, 1), level) * variance**0.5

    def speaker_reach(self, replicates: np.ndarray) -> float:
        """Half the width of the jackknife's interval with Student's t, or 0 without speakers."""
        others = replicates[1 + len(self.halves) :]
        others = others[np.isfinite(others)]
        if len(others) < 2:
            return 0.0
        freedom = len(others) - 1
        return _student_quantile(freedom, 0.975) * float(np.sqrt(freedom * others.var()))
