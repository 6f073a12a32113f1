"""The model that `avf prominence` applies: the learned method, for either modality and both."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avf.clip import Clip
from avf.corpus.stretches import spans_of, stretches
from avf.corpus.words import Word
from avf.logistic import sigmoid
from avf.parts import EXTRACTORS
from avf.prominence.acoustic import acoustic_cues, are_erased
from avf.prominence.functionals import durations, with_context
from avf.prominence.learned import Stack, stack_inputs
from avf.prominence.scorers import CueScorer, WordHistory, cue_table, word_keys
from avf.prominence.stored_svms import Svms
from avf.prominence.visual import visual_cues
from avf.rates import FRAME_RATE
from avf.video import CropSettings


@dataclass
class CueSettings:
    dct_size: int
    audio_contour: int
    video_contour: int


@dataclass
class CueFusion:
    """The stack's streams are the `svms`, and then the scorers of the `cues`."""

    svms: list[str]
    cues: list[str]
    stack: Stack


@dataclass
class ProminenceModel:
    crop: CropSettings
    settings: CueSettings
    svms: Svms
    scorers: dict[str, CueScorer]  # by cue
    history: WordHistory
    fusions: dict[str, CueFusion]  # for "audio", "video" and "audio+video", as training had them
    band: float | None  # in Hz
    longest: float  # seconds of speech that it takes as one utterance
    longest_pause: float  # seconds within one

    @property
    def modalities(self) -> set[str]:
        return set(max(self.fusions, key=len).split("+"))

    def _rate_utterance(self, clip: Clip, spans: np.ndarray, keys: np.ndarray) -> np.ndarray:
        cues, used, settings = {"duration": durations(spans)}, [], self.settings
        if clip.sound is not None and "audio" in self.fusions:
            prosody, contour = EXTRACTORS["prosody"], settings.audio_contour
            cues |= acoustic_cues(
                clip, spans, prosody, band=self.band, limits=None, contour=contour
            )
            used.append("audio")
        if clip.times is not None and "video" in self.fusions:
            face, contour = EXTRACTORS["face"], settings.video_contour
            cues |= visual_cues(clip, spans, face, dct_size=settings.dct_size, contour=contour)
            used.append("video")
        fusion, index = self.fusions["+".join(used)], np.arange(len(spans))
        scores = self.svms({cue: with_context(cues[cue], index) for cue in cues}, fusion.svms)
        scores += [self.scorers[cue](cue_table(cue, cues[cue]), keys) for cue in fusion.cues]
        inputs = stack_inputs(np.array(scores), self.history(keys), index)
        odds = fusion.stack.log_odds(inputs)
        return np.column_stack([sigmoid(odds), odds > fusion.stack.thresholds(inputs)])

    def _rate(self, clip: Clip, spans: np.ndarray, keys: np.ndarray) -> np.ndarray:
        duration, parts = max(clip.duration, spans[-1, 1]), []
        utterances = stretches(spans, duration, self.longest, self.longest_pause)
        if len(utterances) == 1:
            return self._rate_utterance(clip, spans, keys)
        for which, start, end in utterances:
            part = clip.cut((round(start * FRAME_RATE), round((end - start) * FRAME_RATE)))
            parts.append(self._rate_utterance(part, spans[which] - start, keys[which]))
        return np.vstack(parts)

    def __call__(self, clip: Clip, words: Sequence[Word]) -> np.ndarray:
        """(words, 2): the probability of prominence, and 1 or 0 for the decision.

        It uses the modalities that the clip has, and cuts long speech at its pauses. Words that
        were erased from the sound get NaN.
        """
        spans, keys = spans_of(words), word_keys([word.text for word in words])
        ratings, kept = np.full((len(words), 2), np.nan), np.ones(len(words), bool)
        if clip.sound is not None and "audio" in self.fusions:
            kept = ~are_erased(clip.sound, spans)
        if kept.any():
            ratings[kept] = self._rate(clip, spans[kept], keys[kept])
        return ratings
