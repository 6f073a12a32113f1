"""Word-prominence detection with SVMs and decision fusion."""

TEST = -1  # in a split, marks a test word; training words carry their inner fold
