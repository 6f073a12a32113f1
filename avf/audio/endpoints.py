"""Where the word is in a one-word recording."""

import numpy as np

from avf.audio.filters import apply_filter, decibels, frames_of, high_pass
from avf.rates import FRAME_RATE, RATE

RANGE_DB = 35  # weak consonants lie this far below the vowel
ABOVE_FLOOR_DB = 6
LONGEST_GAP = 0.2  # seconds; a closure inside a word is shorter
LEAST_SILENCE = 0.12  # seconds; anything shorter at an edge may be a weak consonant


def active_span(times: np.ndarray, power: np.ndarray, duration: float) -> tuple[float, float]:
    """The strongest stretch of activity in a power envelope, in seconds."""
    level = decibels(power)
    peak = level.max()
    heard = level[level > peak - 70]  # digital silence says nothing about the background
    floor = np.percentile(heard, 15)
    threshold = max(peak - RANGE_DB, min(floor + ABOVE_FLOOR_DB, (floor + peak) / 2))
    if (level <= floor + ABOVE_FLOOR_DB).mean() * duration < 2 * LEAST_SILENCE:
        threshold = peak - RANGE_DB  # too little background to judge: the floor is speech
    active = np.flatnonzero(level >= threshold)
    runs = np.split(active, np.flatnonzero(np.diff(times[active]) > LONGEST_GAP) + 1)
    run = max(runs, key=lambda frames: np.sqrt(power[frames]).sum())
    start, end = float(times[run[0]]), float(times[run[-1]])
    return start * (start > LEAST_SILENCE), end if end < duration - LEAST_SILENCE else duration


def speech_span(signal: np.ndarray) -> tuple[float, float]:
    hop = RATE // FRAME_RATE
    filtered = apply_filter(signal, [high_pass(200, RATE)] * 2, ring=512)
    power = np.square(frames_of(filtered, 2 * hop, hop)).mean(axis=1)
    return active_span((np.arange(len(power)) + 0.5) / FRAME_RATE, power, len(signal) / RATE)
