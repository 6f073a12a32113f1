"""The steps of the recognition study."""
