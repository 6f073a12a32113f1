"""The model that `avf prominence` applies: the learned method, for either modality and both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from avf.clip import Clip
from avf.corpus.items import Items
from avf.corpus.words import Word
from avf.logistic import sigmoid
from avf.parts import EXTRACTORS
from avf.prominence import learned
from avf.prominence.acoustic import acoustic_cues
from avf.prominence.functionals import durations
from avf.prominence.splits import with_inner_folds
from avf.prominence.visual import visual_cues
from avf.video import CropSettings


@dataclass
class CueSettings:
    dct_size: int
    audio_contour: int
    video_contour: int


@dataclass
class CueFusion:
    cues: list[str]
    stack: learned.Stack


@dataclass
class ProminenceModel:
    crop: CropSettings
    settings: CueSettings
    scorers: dict[str, learned.CueScorer]  # by cue
    fusions: dict[str, CueFusion]  # for "audio", "video" and "audio+video", as training had them
    band: float | None  # in Hz

    @property
    def modalities(self) -> set[str]:
        return set(max(self.fusions, key=len).split("+"))

    def __call__(self, clip: Clip, words: Sequence[Word]) -> np.ndarray:
        """(words,) probabilities of prominence, from the modalities that the clip has."""
        spans, settings = np.array([(word.start, word.end) for word in words]), self.settings
        cues, used = {"duration": durations(spans)}, []
        if clip.sound is not None and "audio" in self.fusions:
            prosody, contour = EXTRACTORS["prosody"], settings.audio_contour
            cues |= acoustic_cues(
                clip, spans, prosody, band=self.band, limits=None, contour=contour
            )
            used.append("audio")
        if clip.times is not None:
            face, contour = EXTRACTORS["face"], settings.video_contour
            cues |= visual_cues(clip, spans, face, dct_size=settings.dct_size, contour=contour)
            used.append("video")
        fusion = self.fusions["+".join(used)]
        keys = learned.word_keys([word.text for word in words])
        scores = [self.scorers[cue](learned.cue_table(cue, cues[cue]), keys) for cue in fusion.cues]
        return sigmoid(fusion.stack(learned.beside_others(np.array(scores), np.arange(len(words)))))


def fit_final_model(
    words: Items,
    cues: Mapping[str, np.ndarray],
    by_modality: Mapping[str, list[str]],
    *,
    crop: CropSettings,
    settings: CueSettings,
    band: float | None,
    inner_folds: int,
    seed: int,
) -> ProminenceModel:
    """`by_modality` names the cues to use."""
    labels, keys = words.label.astype(bool), learned.word_keys(words.word.tolist())
    none_tested = np.zeros(len(words), bool)
    split = with_inner_folds(
        none_tested, words.unit, words.speaker, labels, folds=inner_folds, seed=seed
    )
    used = [cue for names in by_modality.values() for cue in names]
    tables = {cue: learned.cue_table(cue, cues[cue]) for cue in used}
    scores = {cue: learned.out_of_sample(tables[cue], keys, labels, split) for cue in used}
    fusions = {}
    for modalities, names in {**by_modality, "+".join(by_modality): used}.items():
        inputs = learned.beside_others(np.array([scores[cue] for cue in names]), words.index)
        fusions[modalities] = CueFusion(names, learned.fit_stack(inputs, labels))
    scorers = {cue: learned.fit_scorer(tables[cue], keys, labels) for cue in used}
    return ProminenceModel(crop, settings, scorers, fusions, band)
