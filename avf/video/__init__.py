"""From grey frames to mouth regions and their appearance."""

MAX_DCT_SIZE = 64
