"""A synthetic corpus of drawn faces and formant voices."""
