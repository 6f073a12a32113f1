"""Where the speech is in a recording, among silence, prompt tones, clicks and breaths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from avf.audio.filters import filtered, high_pass
from avf.audio.framing import decibels, frames_of, muted
from avf.audio.periodicity import autocorrelation
from avf.audio.tones import is_plainer_than_a_word, tone_frames
from avf.rates import FRAME_RATE, HOP, RATE

RANGE_DB = 35  # weak consonants lie this far below the vowel
ABOVE_FLOOR_DB = 6
AUDIBLE_DB = 70  # below the peak; anything weaker is digital silence
MOST_UNREST_DB = 4
WEAKEST_WORD_DB = 20  # below a phrase's strongest word; anything weaker is in the background
LONGEST_GAP = 0.2  # seconds; a closure inside a word is shorter
LEAST_SILENCE = 0.12  # seconds; anything shorter at an edge may be a weak consonant
LONGEST_VOWEL = 0.5  # seconds; a loud floor that lasts no longer may be a held sound
SHORTEST_WORD, SHORTEST_VOWEL = 10, 8  # frames; a click or a pip is shorter
ROOMY = 1.5  # seconds; a quarter of a longer clip of one token is background
VOICED_FRAMES, VOICED_PERIODICITY = 5, 0.6
CREAKY_PERIODICITY = 0.45  # enough for a word beside one that is clearly voiced


@dataclass
class Speech:
    """Times are seconds. `foreign` has the start and end of each tone, click and the like,
    and `tones` of the tones alone.
    """

    start: float
    end: float
    longest_pause: float
    foreign: list[tuple[float, float]]
    tones: list[tuple[float, float]]
    kind: Literal["voiced", "unvoiced", "tones"]  # what lies from `start` to `end`


def _unrest(level: np.ndarray) -> float:
    """By how many dB the background wavers: about 1 for hiss, and more for voices or traffic."""
    heard = level[level > level.max() - AUDIBLE_DB]
    if len(level) - len(heard) > len(level) / 4:
        return 0.0
    lowest, low = np.percentile(heard, [5, 25])
    return min(float(low - lowest), MOST_UNREST_DB)


def _stretches(times: np.ndarray, power: np.ndarray, duration: float) -> list[np.ndarray]:
    """The active frames of a power envelope, split at gaps longer than a word has."""
    level = decibels(power)
    peak = level.max()
    heard = level[level > peak - AUDIBLE_DB]  # digital silence says nothing about the background
    floor = np.percentile(heard, 15)
    margin = max(ABOVE_FLOOR_DB, 4 * _unrest(level)) if duration > ROOMY else ABOVE_FLOOR_DB
    threshold = max(peak - RANGE_DB, min(floor + margin, (floor + peak) / 2))
    at_floor = (heard <= floor + ABOVE_FLOOR_DB).sum() / len(level) * duration
    if at_floor < (LONGEST_VOWEL if floor > peak - WEAKEST_WORD_DB else 2 * LEAST_SILENCE):
        threshold = peak - RANGE_DB  # too little background to judge: the floor is speech
    active = np.flatnonzero(level >= threshold)
    return np.split(active, np.flatnonzero(np.diff(times[active]) > LONGEST_GAP) + 1)


def _to_edges(start: float, end: float, duration: float) -> tuple[float, float]:
    return (
        float(start) if start > LEAST_SILENCE else 0.0,
        float(end) if end < duration - LEAST_SILENCE else duration,
    )


def active_span(times: np.ndarray, power: np.ndarray, duration: float) -> tuple[float, float]:
    """The strongest stretch of activity in a power envelope, in seconds."""
    best = max(_stretches(times, power, duration), key=lambda frames: np.sqrt(power[frames]).sum())
    return _to_edges(times[best[0]], times[best[-1]], duration)


def _periodicity(signal: np.ndarray, level: np.ndarray, stretch: np.ndarray) -> float:
    """From 0 to 1: what the stretch reaches in `VOICED_FRAMES` of its louder frames."""
    loudest = stretch[level[stretch].argmax()]
    frames = stretch[abs(stretch - loudest) < FRAME_RATE // 2]  # a second of speech has a vowel
    part = signal[frames[0] * HOP : (frames[-1] + 1) * HOP]
    products, amplitude = autocorrelation(np.pad(part, HOP), 70)
    # A low rumble is like itself at short lags too, but only a period comes after a trough.
    after_trough = np.minimum.accumulate(products, axis=1) < 0
    periodicity = np.sort((products * after_trough).max(axis=1)[amplitude > amplitude.max() / 10])
    return float(periodicity[-VOICED_FRAMES]) if len(periodicity) >= VOICED_FRAMES else 0.0


def _least_peak(level: np.ndarray, strongest: float, stretches: list[np.ndarray]) -> float:
    """The level that a phrase's weaker words reach, and its background does not."""
    active = sum(frames[-1] + 1 - frames[0] for frames in stretches)
    if len(level) - active < max(FRAME_RATE, active):  # too little background to judge
        return strongest - WEAKEST_WORD_DB
    above_background = np.percentile(level, 15) + ABOVE_FLOOR_DB + 7 * _unrest(level)
    return max(strongest - WEAKEST_WORD_DB, min(above_background, strongest - 5))


def _voiced_words(
    signal: np.ndarray, level: np.ndarray, stretches: list[np.ndarray], tones: np.ndarray
) -> list[np.ndarray]:
    """The stretches with a voice that stand out as the loudest of them does, in order of time."""

    def is_prompt(frames: np.ndarray) -> bool:
        is_echo = tones[max(frames[0] - 2, 0)] and level[frames].argmax() < SHORTEST_WORD / 2
        sound = signal[frames[0] * HOP : (frames[-1] + 1) * HOP]
        return is_echo or len(frames) < SHORTEST_VOWEL or is_plainer_than_a_word(sound)

    def voiced(candidates: list[np.ndarray]) -> list[np.ndarray]:
        words: list[np.ndarray] = []
        least_peak, has_voice = -np.inf, False
        for stretch in sorted(candidates, key=lambda frames: -level[frames].max()):
            if level[stretch].max() < least_peak:
                break
            periodicity = _periodicity(signal, level, stretch)
            if periodicity > CREAKY_PERIODICITY:
                words.append(stretch)
            if periodicity > VOICED_PERIODICITY and not has_voice:
                least_peak, has_voice = _least_peak(level, level[stretch].max(), stretches), True
        return sorted(words, key=lambda frames: frames[0]) if has_voice else []

    if len(stretches) == 1:
        return voiced(stretches)
    return voiced([frames for frames in stretches if not is_prompt(frames)]) or voiced(stretches)


def _whispered_words(level: np.ndarray, stretches: list[np.ndarray]) -> list[np.ndarray]:
    lasting = [frames for frames in stretches if len(frames) >= SHORTEST_WORD] or stretches
    least = max(level[frames].max() for frames in lasting) - WEAKEST_WORD_DB / 2
    return [frames for frames in lasting if level[frames].max() >= least]


def _is_background(rest: np.ndarray, whole: np.ndarray) -> bool:
    """Whether nothing stands out in the `rest` of a power envelope, once its tones are gone."""
    level = decibels(rest)
    prominent = (level > np.percentile(level, 15) + ABOVE_FLOOR_DB).sum()
    return bool(prominent < SHORTEST_WORD or rest.max() < whole.max() / 1e4)


def _spans(frames: np.ndarray) -> list[tuple[float, float]]:
    edges = np.flatnonzero(np.diff(frames, prepend=False, append=False)) / FRAME_RATE
    return [(start, end) for start, end in edges.reshape(-1, 2).tolist()]


def find_speech(signal: np.ndarray) -> Speech:
    """From the first word to the last, with any pauses between them."""
    without_hum = filtered(signal, high_pass(200, RATE, times=2))
    whole = np.square(frames_of(without_hum, 2 * HOP, HOP)).mean(axis=1)
    times, duration = (np.arange(len(whole)) + 0.5) / FRAME_RATE, len(signal) / RATE
    tones = tone_frames(signal)
    background = np.percentile(whole, 15)
    if tones.any():  # either may be the quieter: what is no tone, or a whine in the pauses
        background = 0 if tones.all() else min(background, np.percentile(whole[~tones], 15))
    power = np.where(tones, background, whole)
    stretches, level = _stretches(times, power, duration), decibels(power)

    if tones.any() and _is_background(power, whole):
        return Speech(*active_span(times, whole, duration), 0, [], [], "tones")
    voiced = _voiced_words(signal, level, stretches, tones)
    words = voiced or _whispered_words(level, stretches)
    first, last = words[0][0], words[-1][-1]

    foreign = tones.copy()
    for frames in stretches:
        if frames[-1] < first or frames[0] > last:
            foreign[max(frames[0] - 1, 0) : frames[-1] + 2] = True
    if power[foreign].max(initial=0) > power[~foreign].max():
        # A loud click has set the threshold too high for the weak consonants.
        again = _stretches(times, np.where(foreign, background, whole), duration)
        spoken = [frames for frames in again if frames[-1] >= first and frames[0] <= last]
        first, last = spoken[0][0], spoken[-1][-1]

    pause = max((after[0] - before[-1] for before, after in pairwise(words)), default=0)
    return Speech(
        *_to_edges(times[first], times[last], duration),
        longest_pause=float(pause / FRAME_RATE),
        foreign=_spans(foreign),
        tones=_spans(tones),
        kind="voiced" if voiced else "unvoiced",
    )


def recorded_part(decoded: np.ndarray, foreign: Iterable[Sequence[float]]) -> tuple[float, float]:
    """Start and end in seconds, without the digital silence that editors put around a clip."""
    slope = abs(muted(np.diff(decoded, prepend=decoded[0]), foreign))
    heard = np.flatnonzero(slope >= slope.max() / 10 ** (AUDIBLE_DB / 20))
    first = heard[0] // HOP * HOP
    end = min(-(-heard[-1] // HOP) * HOP, len(decoded))
    # Quiet recordings have short runs of equal samples too.
    return (
        float(first / RATE) if first > 2 * HOP else 0.0,
        float((end if first + HOP < end < len(decoded) - 2 * HOP else len(decoded)) / RATE),
    )
