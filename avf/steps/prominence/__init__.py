"""The steps of the prominence study."""
