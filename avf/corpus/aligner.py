"""Forced alignment of a transcript to clean speech, with pocketsphinx."""

import os
from collections.abc import Mapping, Sequence

import numpy as np
from pocketsphinx import Decoder

from avf.corpus.lexicon import english_model_folder
from avf.corpus.words import Word
from avf.errors import AvfError, ClipError
from avf.rates import FRAME_RATE, RATE

PADDING = 0.2  # seconds of quiet, so that a tightly cut clip can begin and end in silence


class Aligner:
    def __init__(self, lexicon: Mapping[str, Sequence[str]], model: str | None = None) -> None:
        model = model or str(english_model_folder() / "en-us")
        # Wide beams: the grammar is one sentence, so pruning saves little and can lose it.
        beams = dict.fromkeys(("beam", "wbeam", "pbeam"), 1e-100)
        try:
            self._decoder = Decoder(
                hmm=model, lm=None, dict=os.devnull, bestpath=False, loglevel="FATAL", **beams
            )
        except RuntimeError:
            raise AvfError(f"{model}: not a pocketsphinx acoustic model") from None
        for word, pronunciations in sorted(lexicon.items()):
            for number, phones in enumerate(pronunciations, 1):
                try:
                    self._decoder.add_word(
                        f"{word}({number})" if number > 1 else word, phones, False
                    )
                except RuntimeError:
                    raise AvfError(
                        f"the dictionary gives '{word}' the phones '{phones}', and the model lacks "
                        "one of them; English phones are in capitals, without stress digits"
                    ) from None

    def align(self, samples: np.ndarray, words: Sequence[str]) -> list[Word]:
        """Word times in seconds from the first sample."""
        scaled = np.pad(samples * 16_000 / max(np.abs(samples).max(), 1e-9), round(PADDING * RATE))
        dither = np.random.default_rng(0).normal(0, 4, len(scaled))
        decoder = self._decoder
        decoder.reinit_feat()  # or the last clip's noise estimate would carry over
        decoder.set_align_text(" ".join(words))
        decoder.start_utt()
        decoder.process_raw((scaled + dither).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        found = [s for s in decoder.seg() or [] if s.word.partition("(")[0] in words]
        frames = np.array([(s.start_frame, s.end_frame + 1) for s in found])
        times = np.clip(frames / FRAME_RATE - PADDING, 0, len(samples) / RATE).round(4)
        if len(found) != len(words) or (times[:, 1] <= times[:, 0]).any():
            raise ClipError("the transcript could not be aligned to the sound")
        return [Word(word, a, b, {}) for word, (a, b) in zip(words, times.tolist(), strict=True)]
