"""The tested items, and a method's outcome on them. Rates are fractions unless they say not."""

from dataclasses import dataclass

import numpy as np

from avf.corpus.items import Items
from avf.evaluation.resampling import Resampling


@dataclass
class Sample:
    resampling: Resampling
    speakers: np.ndarray  # their names, sorted
    counts: np.ndarray  # of each speaker's items
    events: int  # how many items an error can happen to
    is_bounded: bool = True  # whether a rate is at most 1, which a word error rate is not

    @classmethod
    def of(cls, items: Items, events: int, seed: int) -> "Sample":
        resampling = Resampling.of(items.speaker.tolist(), items.unit.tolist(), seed)
        speakers, counts = np.unique(items.speaker, return_counts=True)
        return cls(resampling, speakers, counts, events)

    def ceiling(self, *replicates: np.ndarray) -> float:
        """The greatest rate that intervals for these allow for."""
        return 1 if self.is_bounded else max(1, *(3 * rates[0] for rates in replicates))


@dataclass
class Outcome:
    """Of one method in one condition."""

    replicates: np.ndarray  # of its rate, under the sample's resampling
    figures: dict[str, float]  # further columns of the table of rates
    speakers: dict[str, np.ndarray]  # the columns of the speakers' table, with rates in percent
