"""The conditions that methods are tested in."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from avf.parts import Degradation


class Condition(NamedTuple):
    noise: str
    snr: float  # dB


CLEAN = Condition("clean", math.inf)


@dataclass(frozen=True)
class Treatment:
    """A degradation at one level. Its random choices follow from `seed`, `name` and the clip."""

    degradation: Degradation
    name: str
    level: float
    seed: int
