"""The paper's decision fusion, in log odds.

Scores are (streams, words, 2), for the classes "not prominent" and "prominent". The first is
always 0, so the second is the log odds.
"""

from collections.abc import Sequence

import numpy as np

from avf.evaluation.metrics import equal_error_rate, roc

LAMBDAS = np.linspace(0, 1, 21)


def two_classes(log_odds: np.ndarray) -> np.ndarray:
    """(..., 2) scores from (...) log odds."""
    return np.stack([np.zeros_like(log_odds), log_odds], axis=-1)


def evidence_and_prior(posteriors: np.ndarray, prior: float) -> np.ndarray:
    """(streams + 1, words): each classifier's log odds less the prior's, then the prior's.

    Their sum is the product of N posteriors over the prior to the power N − 1.
    """
    return np.vstack([posteriors.astype(np.float64) - prior, np.full(posteriors.shape[1], prior)])


class WeightedProduct:
    """λ times the audio's evidence, 1 − λ times the video's, and the other streams in full."""

    def __init__(self, modalities: Sequence[str | None], weight: float = 0.5) -> None:
        self._modalities, self.weight = modalities, weight

    def _stream_weights(self, streams: int, weight: float) -> np.ndarray:
        weights = np.ones(streams)
        for stream, modality in enumerate(self._modalities):
            weights[stream] = {"audio": weight, "video": 1 - weight, None: 1}[modality]
        return weights

    def fit(self, scores: np.ndarray, labels: np.ndarray) -> None:
        """Takes the λ with the lowest EER; among equals, the one nearest to ½."""
        candidates = sorted(LAMBDAS.tolist(), key=lambda weight: abs(weight - 0.5))
        weights = np.array([self._stream_weights(len(scores), weight) for weight in candidates])
        rates = [equal_error_rate(*roc(fused, labels > 0)) for fused in weights @ scores[..., 1]]
        self.weight = candidates[int(np.argmin(np.nan_to_num(rates).round(9)))]

    def weights(self, scores: np.ndarray) -> np.ndarray:
        return np.full(scores.shape[1], self.weight)

    def decision_function(self, scores: np.ndarray) -> np.ndarray:
        return np.tensordot(self._stream_weights(len(scores), self.weight), scores, axes=1)
