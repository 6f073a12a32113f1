"""Forced alignment of a transcript to clean speech, with pocketsphinx.

An aligner places any words somewhere, so each result is also checked against the sound.
"""

import math
import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import soxr
from pocketsphinx import Decoder

from avf.audio.band import measure_band
from avf.audio.framing import decibels, frames_of, muted
from avf.corpus.decoded import Aligned, Fault, Sound
from avf.corpus.lexicon import english_model_folder
from avf.corpus.words import Word
from avf.errors import AvfError, ClipError
from avf.rates import FRAME_RATE, HOP, RATE

PADDING = 0.2  # seconds of quiet, so that a tightly cut clip can begin and end in silence
# Wide beams: the grammar is one sentence, so pruning saves little and can lose it.
BEAMS = dict.fromkeys(("beam", "wbeam", "pbeam"), 1e-100)
# Costs are negative log likelihoods per frame, in pocketsphinx's units, above the best state's.
DOUBTFUL_COST = 27  # only from here is a transcript worth the slower comparison with free phones
WRONG_COST = 21  # above that of free phones
NARROW_BAND_COST = 12  # more: free phones can explain a missing /s/ away, and a word cannot
LUCK = 600  # over a whole utterance: a short one can fit badly by chance
NOISY_COST, NOISY_RANGE_DB = 8, 27  # more, where the background is this close to the vowels
VOWEL_RANGE_DB = 12
ECHO = 0.15  # seconds for which a room may ring after a word
UNTRANSCRIBED_SECONDS, UNTRANSCRIBED_SHARE = 0.13, 0.05  # of vowels outside the words


def _frames(segment: Any) -> int:
    return segment.end_frame + 1 - segment.start_frame


def _cost(segment: Any) -> float:
    return -math.log(max(segment.ascore, 1e-300), 1.0001) / _frames(segment)


def _decode(decoder: Decoder, pcm: bytes) -> list[Any]:
    decoder.reinit_feat()  # or the last clip's noise estimate would carry over
    decoder.start_utt()
    decoder.process_raw(pcm, full_utt=True)
    decoder.end_utt()
    return list(decoder.seg() or [])


def _levels(samples: np.ndarray) -> tuple[np.ndarray, float, float]:
    """In dB: every 10 ms, of the background, and of the loudest vowels."""
    level = decibels(np.square(frames_of(samples, HOP, HOP)).mean(axis=1))
    background, peak = np.percentile(level, [10, 98])
    return level, background, peak


def _untranscribed_speech(samples: np.ndarray, words: Sequence[Word]) -> float | None:
    """The second at which vowels that belong to no word begin, if there are many."""
    level, background, peak = _levels(samples)
    vowel = level > max(peak - VOWEL_RANGE_DB, (background + peak) / 2, background + 12)
    outside = vowel.copy()
    for word in words:
        outside[round(word.start * FRAME_RATE) : round((word.end + ECHO) * FRAME_RATE)] = False
    allowed = UNTRANSCRIBED_SECONDS * FRAME_RATE + UNTRANSCRIBED_SHARE * vowel.sum()
    return float(outside.argmax() / FRAME_RATE) if outside.sum() > allowed else None


class Aligner:
    def __init__(
        self, lexicon: Mapping[str, Sequence[str]], model: str | None = None, *, verify: bool = True
    ) -> None:
        self._model = model or str(english_model_folder() / "en-us")
        self._lexicon, self._verify = lexicon, verify
        # Numbers stand for the words, which may hold spaces or brackets.
        self._names = {word: str(number) for number, word in enumerate(sorted(lexicon))}
        self._decoder = self._new_decoder()
        config = self._decoder.config
        self._rate, self._frame_rate = int(config["samprate"]), int(config["frate"])

    def _new_decoder(self, **options: bool) -> Decoder:
        plain = {"lm": None, "dict": os.devnull, "bestpath": False, "loglevel": "FATAL"}
        try:
            decoder = Decoder(hmm=self._model, **plain, **BEAMS, **options)
        except RuntimeError:
            raise AvfError(f"{self._model}: not a pocketsphinx acoustic model") from None
        for word, name in self._names.items():
            for number, phones in enumerate(self._lexicon[word], 1):
                if not self._add(decoder, f"{name}({number})" if number > 1 else name, phones):
                    raise AvfError(
                        f"the dictionary gives '{word}' the phones '{phones}', and the model "
                        "lacks one of them; English phones are CMUdict's, such as T AH M EY T OW"
                    )
        return decoder

    @staticmethod
    def _add(decoder: Decoder, name: str, phones: str) -> bool:
        """CMUdict marks stress with digits, which are tones in some other models."""
        for form in (phones, re.sub(r"(?<=\D)[012]\b", "", phones).upper()):
            try:
                decoder.add_word(name, form, False)
            except RuntimeError:
                continue
            return True
        return False

    @cached_property
    def _judge(self) -> Decoder:
        """It scores every state, so that its searches' costs can be compared."""
        decoder = self._new_decoder(compallsen=True)
        decoder.add_allphone_file("phones", None)
        return decoder

    def _segments(self, decoder: Decoder, pcm: bytes, words: Sequence[str]) -> list[Any]:
        decoder.set_align_text(" ".join(self._names[word] for word in words))
        return [segment for segment in _decode(decoder, pcm) if segment.word[0].isdecimal()]

    def _fits(
        self, samples: np.ndarray, pcm: bytes, words: Sequence[str], found: list[Any]
    ) -> bool:
        """Whether the words explain the sound about as well as any sequence of phones does."""
        if np.average(list(map(_cost, found)), weights=list(map(_frames, found))) < DOUBTFUL_COST:
            return True
        if not (forced := self._segments(self._judge, pcm, words)):
            return False
        self._judge.activate_search("phones")
        free = np.zeros(forced[-1].end_frame + 1)
        for phone in _decode(self._judge, pcm):
            free[phone.start_frame : phone.end_frame + 1] = _cost(phone)
        excess = [
            _cost(word) - free[word.start_frame : word.end_frame + 1].mean() for word in forced
        ]
        frames = list(map(_frames, forced))
        # One name that the dictionary pronounces otherwise must not condemn the sentence.
        typical = min(np.mean(excess), np.average(excess, weights=frames))
        allowed = WRONG_COST + LUCK / sum(frames)
        if measure_band(samples, RATE).likely < 0.7 * self._decoder.config["upperf"]:
            allowed += NARROW_BAND_COST
        _, background, peak = _levels(samples)
        if peak - background < NOISY_RANGE_DB:
            allowed += NOISY_COST
        return bool(typical < allowed)

    def align(self, samples: np.ndarray, words: Sequence[str]) -> list[Word]:
        """Word times in seconds from the first sample, which is at `RATE`."""
        scaled = np.pad(samples * 16_000 / max(np.abs(samples).max(), 1e-9), round(PADDING * RATE))
        if self._rate != RATE:
            scaled = soxr.resample(scaled, RATE, self._rate)
        dither = np.random.default_rng(0).normal(0, 4, len(scaled))
        pcm = (scaled + dither).astype(np.int16).tobytes()
        found = self._segments(self._decoder, pcm, words)
        frames = np.array([(segment.start_frame, segment.end_frame + 1) for segment in found])
        times = np.clip(frames / self._frame_rate - PADDING, 0, len(samples) / RATE).round(4)
        if len(found) != len(words) or (times[:, 1] <= times[:, 0]).any():
            raise ClipError("the transcript could not be aligned to the sound")
        aligned = [Word(word, a, b, {}) for word, (a, b) in zip(words, times.tolist(), strict=True)]
        if not self._verify:
            return aligned
        if (time := _untranscribed_speech(samples, aligned)) is not None:
            raise ClipError(f"the transcript does not cover the speech, {time:.1f} s into the clip")
        if not self._fits(samples, pcm, words, found):
            raise ClipError("the transcript does not fit the sound; is it another recording's?")
        return aligned

    def __call__(self, sound: Sound | Fault, words: Sequence[str]) -> Aligned | Fault:
        """`align` for a decoded utterance, without its tones."""
        if isinstance(sound, Fault):
            return sound
        try:
            return Aligned(self.align(muted(sound.samples, sound.tones), words))
        except ClipError as error:
            return Fault(str(error))
