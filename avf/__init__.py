"""Audio-visual speech fusion. `avf.inference` applies a run's trained models."""

__version__ = "0.1.0"
