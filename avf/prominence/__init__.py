"""Word-prominence detection with SVMs and decision fusion."""

from typing import Literal

# To the learned fusion, a stream is one of the paper's, or one that is blind to which word it
# scores, or one that is aware of it.
Role = Literal["paper", "blind", "aware"]
TEST = -1  # in a split, marks a test word; training words carry their inner fold
