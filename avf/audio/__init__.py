"""Levels, noise and acoustic features. Signals are mono floats at `RATE` Hz."""

BUILT_IN_NOISES = ("white", "pink", "car", "f16", "factory", "operations", "babble")
