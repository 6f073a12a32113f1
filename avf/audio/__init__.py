"""Levels, noise and acoustic features. Signals are mono floats at `RATE` Hz."""

RATE = 16_000
FRAME_RATE = 100
BUILT_IN_NOISES = ("white", "pink", "car", "f16", "factory", "operations", "babble")
