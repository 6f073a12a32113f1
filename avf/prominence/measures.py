"""Each word's measures in physical units, for `avf measure` and `words.csv`.

`spans` is (words, 2), in seconds. What cannot be measured is NaN.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from avf.audio.framing import decibels
from avf.audio.pitch import WIDE_RANGE, measure_pitch
from avf.audio.prosody import CONTOURS
from avf.clip import Clip, MouthTrack, Timed
from avf.corpus.stretches import spans_of, stretches
from avf.corpus.words import Word
from avf.parts import EXTRACTORS
from avf.prominence.acoustic import are_erased, prosody_around
from avf.prominence.unsupervised import prominence_scores
from avf.rates import RATE
from avf.video.brightness import balance_brightness

WORD_COLUMNS = ("id", "speaker", "word_index", "word", "start", "end")
TIMING = ("duration", "pause_before", "pause_after")
SOUND = (
    "f0_mean",
    "f0_min",
    "f0_max",
    "f0_range",
    "intensity",
    "spectral_emphasis",
    "voiced_share",
)
PICTURE = ("head_movement", "mouth_movement")
COLUMNS = (*WORD_COLUMNS, *TIMING, *SOUND, *PICTURE, "prominence_score")
LONGEST = 30  # seconds that are analysed at once
FULL_SCALE_DB = 93.98  # as in Praat, where a sample of 1 is a pascal


def _sound_of_word(samples: np.ndarray, f0: np.ndarray, emphasis: np.ndarray) -> list[float]:
    """The `SOUND` columns, from the word's samples and frames."""
    power = np.square(samples, dtype=float).mean() if len(samples) else 0
    intensity = float(decibels(power)) + FULL_SCALE_DB if power else np.nan
    voiced = np.isfinite(f0)
    share = voiced.mean() if len(f0) else np.nan
    if not voiced.any():
        return [*[np.nan] * 4, intensity, np.nan, share]
    low, high = f0[voiced].min(), f0[voiced].max()
    pitch = [f0[voiced].mean(), low, high, 12 * np.log2(high / low)]
    return [*pitch, intensity, emphasis[voiced].mean(), share]


def _stretches_of(
    sound: np.ndarray, spans: np.ndarray, texts: Sequence[str]
) -> Iterator[tuple[np.ndarray, np.ndarray, Timed, np.ndarray]]:
    """Each one's samples, and its words' spans, prosody frames and scores."""
    for which, start, end in stretches(spans, len(sound) / RATE, LONGEST):
        samples, within = sound[round(start * RATE) : round(end * RATE)], spans[which] - start
        frames = prosody_around(Clip(samples), within, EXTRACTORS["prosody"], WIDE_RANGE)
        yield samples, within, frames, prominence_scores(frames, within, texts[which])


def unsupervised_scores(sound: np.ndarray, spans: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """(words,): the column `prominence_score` alone."""
    return np.concatenate([scores for *_, scores in _stretches_of(sound, spans, texts)])


def _sound_measures(sound: np.ndarray, words: Sequence[Word]) -> np.ndarray:
    """(words, `SOUND` and the score)."""
    rows, texts = [], [word.text for word in words]
    for samples, spans, frames, scores in _stretches_of(sound, spans_of(words), texts):
        times, f0 = measure_pitch(samples)
        emphasis = np.interp(times, frames.times, frames.values[:, CONTOURS.index("emphasis")])
        for span, score in zip(spans, scores, strict=True):
            word_frames = slice(*np.searchsorted(times, span))
            word_samples = samples[slice(*(span * RATE).clip(0).astype(int))]
            measures = _sound_of_word(word_samples, f0[word_frames], emphasis[word_frames])
            rows.append([*measures, score])
    return np.array(rows)


def _picture_measures(track: MouthTrack, spans: np.ndarray, *, has_head: bool) -> np.ndarray:
    """(words, `PICTURE`): mean speeds, of words in which the face was found throughout."""
    head = np.linalg.norm(np.diff(track.nose, axis=0), axis=1)
    mouth = np.sqrt(np.square(np.diff(balance_brightness(track.lips), axis=0)).mean(axis=(1, 2)))
    is_bridged = (track.match[1:] == 0) | (track.match[:-1] == 0)
    totals = np.pad(np.cumsum([head, mouth, is_bridged], axis=1, dtype=float), ((0, 0), (1, 0)))
    seen = spans.clip(track.times[0], track.times[-1])
    moved = np.array([np.diff(np.interp(seen, track.times, total))[:, 0] for total in totals])
    seconds = np.diff(seen)[:, 0]
    speeds = moved[:2] / np.where((seconds > 0) & (moved[2] == 0), seconds, np.nan)
    if not has_head:
        speeds[0] = np.nan
    return speeds.T


def measure_words(
    sound: np.ndarray | None, track: MouthTrack | None, words: Sequence[Word], framing: str
) -> np.ndarray:
    """(words, the columns after `TIMING`)."""
    heard = np.full((len(words), len(SOUND) + 1), np.nan)
    seen = np.full((len(words), len(PICTURE)), np.nan)
    if sound is not None and (kept := ~are_erased(sound, spans_of(words))).any():
        heard[kept] = _sound_measures(sound, list(compress(words, kept)))
    if track:
        seen = _picture_measures(track, spans_of(words), has_head=framing == "face")
    return np.hstack([heard[:, :-1], seen, heard[:, -1:]])


def timing_of(words: Sequence[Word]) -> np.ndarray:
    """(words, `TIMING`). The silence around a row is the recording's, and no pause."""
    starts, ends = spans_of(words).T
    pauses = np.pad((starts[1:] - ends[:-1]).clip(0), 1, constant_values=np.nan)
    return np.column_stack([ends - starts, pauses[:-1], pauses[1:]])


def cells(values: np.ndarray) -> list[float | None]:
    """For a CSV file: rounded, whole numbers without a point, and None for NaN."""
    rounded = [None if math.isnan(value) else round(value, 4) for value in values.tolist()]
    return [int(each) if each is not None and each.is_integer() else each for each in rounded]


def word_rows(
    name: str, speaker: str, start: float, words: Sequence[Word], values: np.ndarray
) -> list[list[object]]:
    """The `WORD_COLUMNS` and the (words, any) `values` of a row that begins at `start` seconds."""
    numbers = np.hstack([start + spans_of(words), values])
    return [
        [name, speaker, index, word.text, *cells(numbers[index])]
        for index, word in enumerate(words)
    ]
