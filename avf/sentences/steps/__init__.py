"""The steps of the sentences study, one for each rule."""
