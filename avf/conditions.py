"""The conditions that methods are tested in."""

import math
from typing import NamedTuple

UNDEGRADED = "none"


class Condition(NamedTuple):
    noise: str
    snr: float  # dB
    degradation: str = UNDEGRADED  # or its name and level, such as `blur=3`


CLEAN = Condition("clean", math.inf)
