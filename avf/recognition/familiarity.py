"""The chance that a token is one of the vocabulary's words at all.

There is no sample of all that is not a word. So a token is held against how well its word's own
tokens fit when they are scored out of sample, in as much noise as it has.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avf.frames import Frames
from avf.logistic import fit_logistic, log_odds, logits, sigmoid

# In standard deviations below the fit of known words: where the chance is a half, and 0.9.
EVEN_AT, LIKELY_AT = 2.9, 0.1
LENGTH_WEIGHT = 0.15  # of an unusual length, against the fit
LEAST_LENGTH_SPREAD = 0.2  # of its logarithm: new recordings are trimmed in another way
IMAGINED_TOKENS = 40  # pull a word's own offset towards zero
NOISE_LEVELS = 6


@dataclass
class Evidence:
    """How some streams see some tokens."""

    scores: np.ndarray  # (streams, tokens, words)
    free: np.ndarray  # (streams, tokens): the scores of any states in any order
    lengths: np.ndarray  # in frames
    clarity: np.ndarray  # (tokens, 2), from `clarity_of`

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        return cls(
            np.hstack([part.scores for part in parts]),
            np.hstack([part.free for part in parts]),
            np.concatenate([part.lengths for part in parts]),
            np.concatenate([part.clarity for part in parts]),
        )

    def of_streams(self, which: list[int], *, heard: bool) -> "Evidence":
        clarity = self.clarity if heard else np.zeros_like(self.clarity)
        return Evidence(self.scores[which], self.free[which], self.lengths, clarity)

    def leads(self, words: np.ndarray) -> np.ndarray:
        """(tokens, 3 × streams): each token's word against free states, the mean and the next."""
        chosen = np.arange(self.scores.shape[2]) == words[:, None]
        fit, next_best = self.scores[:, chosen], np.where(chosen, -np.inf, self.scores).max(axis=2)
        return np.vstack([fit - self.free, fit - self.scores.mean(axis=2), fit - next_best]).T


def clarity_of(spectra: Frames) -> np.ndarray:
    """(tokens, 2): the log spread over time of the log mel bands, and of their total.

    Noise fills the valleys of both.
    """
    total = spectra.like(np.log(np.exp(spectra.data).mean(axis=1, keepdims=True)))
    spreads = [
        np.sqrt(frames.like(np.square(frames.centred().data)).means()).mean(axis=1)
        for frames in (spectra, total)
    ]
    return np.log(np.column_stack(spreads) + 1e-3)


@dataclass
class Familiarity:
    weights: np.ndarray  # bring the leads to one scale; their weighted sum is the fit
    clarities: np.ndarray  # rising
    means: np.ndarray  # of the known words' fit, at each of `clarities`
    spreads: np.ndarray
    offsets: np.ndarray  # (words,): by how many spreads each word's fit is lower
    log_lengths: np.ndarray  # (words,)
    length_spread: float
    against_noise: np.ndarray | None = None  # a logistic regression on the fit and the clarity

    def shortfall(self, fit: np.ndarray, clarity: np.ndarray) -> np.ndarray:
        """(tokens,): by how many spreads the fit is below that of known words in as much noise."""
        mean, spread = (
            np.interp(clarity[:, 0], self.clarities, curve) for curve in (self.means, self.spreads)
        )
        return (mean - fit) / spread

    def __call__(self, evidence: Evidence, words: np.ndarray) -> np.ndarray:
        """(tokens,): the chance, given the word that each token was recognised as."""
        fit = evidence.leads(words) @ self.weights
        length = (np.log(evidence.lengths) - self.log_lengths[words]) / self.length_spread
        shortfall = self.shortfall(fit, evidence.clarity) - self.offsets[words]
        shortfall += LENGTH_WEIGHT * (length**2 - 1)
        chance = sigmoid(np.log(9) * (EVEN_AT - shortfall) / (EVEN_AT - LIKELY_AT))
        if self.against_noise is None:
            return chance
        return chance * sigmoid(logits(np.c_[fit, evidence.clarity], self.against_noise))


def _word_means(values: np.ndarray, words: np.ndarray, count: int, imagined: float) -> np.ndarray:
    """Each word's mean, as if it had `imagined` more tokens at the mean of all."""
    totals = np.bincount(words, values, count) + imagined * values.mean()
    return totals / (np.bincount(words, minlength=count) + imagined)


def _fit_against_noise(speech: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Weights and intercept for rows of inputs, with both classes taken as equally likely."""
    inputs = np.vstack([speech, noise])
    is_speech = np.arange(len(inputs)) < len(speech)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    weights = fit_logistic((inputs - mean) / spread, is_speech, ridge=1)
    slopes = weights[:-1] / spread
    return np.r_[slopes, weights[-1] - slopes @ mean - log_odds(is_speech)]


def fit_familiarity(
    known: Evidence,
    labels: np.ndarray,
    recognised: np.ndarray,
    noise: tuple[Evidence, np.ndarray] | None,
) -> Familiarity:
    """From out-of-sample evidence: on words, and on `noise` alone with what it was taken for."""
    right = recognised == labels
    right |= right.sum() < 2  # models that recognise nothing have no better tokens to offer
    leads, clarity, words = known.leads(recognised)[right], known.clarity[right], recognised[right]
    count = np.clip(len(words) // IMAGINED_TOKENS, 1, NOISE_LEVELS) if clarity.any() else 1
    levels = np.array_split(np.argsort(clarity[:, 0]), count)
    scatter = np.vstack([leads[level] - leads[level].mean(axis=0) for level in levels])
    weights = 1 / (scatter.std(axis=0) + 1e-6)
    fit, log_lengths = leads @ weights, np.log(known.lengths[right])
    typical = _word_means(log_lengths, words, known.scores.shape[2], 1)
    familiarity = Familiarity(
        weights,
        np.array([clarity[level, 0].mean() for level in levels]),
        np.array([fit[level].mean() for level in levels]),
        np.array([fit[level].std() + 1e-6 for level in levels]),
        np.zeros(len(typical)),
        typical,
        max(float((log_lengths - typical[words]).std()), LEAST_LENGTH_SPREAD),
    )
    shortfall = familiarity.shortfall(fit, clarity)
    familiarity.offsets = _word_means(shortfall, words, len(typical), IMAGINED_TOKENS)
    if noise:
        evidence, taken_for = noise
        inputs = np.c_[evidence.leads(taken_for) @ weights, evidence.clarity]
        familiarity.against_noise = _fit_against_noise(np.c_[fit, clarity], inputs)
    return familiarity
