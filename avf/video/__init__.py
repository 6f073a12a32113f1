"""From grey frames to mouth regions and their appearance."""

from dataclasses import dataclass

MOUTH_SIDE = 96  # pixels
MAX_DCT_SIZE = 64


@dataclass
class CropSettings:
    """How the mouth is found, and its image's side in pixels."""

    framing: str
    mouth_side: int = MOUTH_SIDE
