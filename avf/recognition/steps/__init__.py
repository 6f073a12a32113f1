"""The steps of the recognition study, one for each rule."""
