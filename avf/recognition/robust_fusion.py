"""Fitting the fusion of `robust` to the scores of its inner folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from avf.recognition.gate import Opinions, PictureGate, fit_gate
from avf.recognition.reliability import ReliabilityFusion, fit_fusion
from avf.recognition.robust import SEEING, Robust, RobustStream
from avf.recognition.synchrony import Synchrony


@dataclass
class InnerFold:
    """What was trained without the tokens `held`, which are indices into the training part."""

    held: np.ndarray
    streams: Mapping[str, RobustStream]
    synchrony: Synchrony | None


@dataclass
class Tuning:
    """An inner fold's scores, of copies of its tokens. The last two need both modalities."""

    labels: np.ndarray
    scores: np.ndarray  # (streams, tokens, words)
    spoiled_lips: np.ndarray | None  # the same for the lips' streams, with a spoiled picture
    signs: np.ndarray | None  # (intact and spoiled, tokens, signs)


def fit_fusions(
    names: list[str], tunings: Sequence[Tuning]
) -> tuple[dict[str, ReliabilityFusion], PictureGate | None]:
    """One for each modality alone, and one for both with its gate. `names` are the streams'."""
    labels = np.concatenate([tuning.labels for tuning in tunings])
    scores = np.hstack([tuning.scores for tuning in tunings])
    hearing = [name for name in names if name not in SEEING]
    seeing = names[len(hearing) :]
    fusions = {}
    if hearing:
        fusions["audio"] = fit_fusion(hearing, scores[: len(hearing)], labels)
    if seeing:
        fusions["video"] = fit_fusion(seeing, scores[len(hearing) :], labels)
    if len(fusions) < 2:
        return fusions, None
    fusions["audio+video"] = fit_fusion(names, scores, labels)
    spoiled = scores.copy()
    spoiled[len(hearing) :] = np.hstack([np.asarray(tuning.spoiled_lips) for tuning in tunings])
    signs = np.vstack(list(np.hstack([np.asarray(tuning.signs) for tuning in tunings])))
    opinions = Opinions.of(fusions, np.hstack([scores, spoiled]))
    is_intact = np.arange(len(signs)) < len(labels)
    return fusions, fit_gate(opinions, signs, np.tile(labels, 2), is_intact)


@dataclass
class RobustTraining:
    model: Robust
    inner_folds: list[InnerFold]
    tunings: list[Tuning]

    def inner_models(self) -> list[Robust]:
        """A whole recogniser for each inner fold, whose fusion has not seen that fold either."""
        models = []
        for number, fold in enumerate(self.inner_folds):
            others = self.tunings[:number] + self.tunings[number + 1 :]
            fusions, gate = fit_fusions(list(fold.streams), others or self.tunings)
            components = self.model.components
            models.append(Robust(components, fold.streams, fusions, {}, fold.synchrony, gate))
        return models
