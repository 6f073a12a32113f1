"""Sample rates and the frame rate of features, in Hz."""

RATE = 16_000  # of all decoded sound
TELEPHONE_RATE = 8000
FRAME_RATE = 100
HOP = RATE // FRAME_RATE  # samples from one frame to the next
STRIDE = 2  # frames from one that a network or the decoder scores to the next
