"""The network that word models of formats 1 to 3 hold. None is trained any more."""

from dataclasses import dataclass

import numpy as np

from avf.recognition import hmm
from avf.recognition.streams import Projection, Sources


@dataclass
class PerceptronStream:
    """Word models whose emissions are one hidden layer's state posteriors over their priors."""

    hidden: Projection
    output: np.ndarray
    bias: np.ndarray
    log_prior: np.ndarray
    models: hmm.WordModels

    def score(self, sources: Sources) -> np.ndarray:
        """Log-likelihood per frame, (tokens, words)."""
        shift = (np.log(self.models.stay) - self.log_prior).astype(np.float32)

        def emit(hidden: np.ndarray, out: np.ndarray) -> None:
            odds = np.maximum(hidden, 0) @ self.output + self.bias
            odds = np.exp((odds - odds.max(axis=1, keepdims=True)).clip(-30, 0))
            out[:] = np.log(odds / odds.sum(axis=1, keepdims=True) + 1e-7) + shift

        frames = self.hidden(sources)
        return hmm.path_scores(self.models, frames, emit, final=True) / frames.lengths[:, None]

    def free_score(self, sources: Sources) -> np.ndarray:
        return np.zeros(len(sources[next(iter(self.hidden.lags))].lengths))
