"""Levels, noise and acoustic features. Signals are mono floats at `RATE` Hz."""

BUILT_IN_NOISES = ("white", "pink", "car", "f16", "factory", "operations", "babble")
MADE_UP = "made-up"  # a noise for training, which is never tested in
TUNING_SNRS = {"white": (20.0, 10.0, 0.0), MADE_UP: (15.0, 5.0, -3.0)}  # for fusions that learn
