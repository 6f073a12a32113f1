"""Random choices that follow from the seed and from names, never from order."""

import hashlib
import json


def draw(seed: int, *names: object) -> int:
    """A 63-bit number that is the same on every machine."""
    return int.from_bytes(hashlib.sha256(json.dumps([seed, *names]).encode()).digest()[:8]) >> 1
