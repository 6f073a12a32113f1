"""The steps that studies share. A step's `run` takes its rule's output, inputs and settings."""
