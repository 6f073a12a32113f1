"""The learned fusion: a logistic regression on the paper's fusion, and on streams that add to it.

The streams that know the word say nothing true of an unseen one. So a second regression goes
without them, and takes over as far as a word is unfamiliar.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avf.logistic import fit_logistic, logits
from avf.prominence import Role
from avf.prominence.fusion import two_classes

RIDGE = 2.0
PAPERS_SCALE = 3.0  # the paper's fusion is hardly shrunk, so that few labels leave just that
LEAST_SPREAD = 0.1  # in log odds: a stream that says nothing is not blown up
NO_RIVAL = 0.01  # the odds below which other words make no difference


def beside_others(scores: np.ndarray, word_index: np.ndarray) -> np.ndarray:
    """(3 × streams, words): the scores, then two summaries of the utterance's other words'.

    These are their mean, and their soft maximum: an accent elsewhere often rules one out here.
    """
    starts = np.flatnonzero(word_index == 0)
    utterance = np.cumsum(word_index == 0) - 1

    def of_others(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts, axis=1)[:, utterance] - values

    mean = of_others(scores) / np.maximum(np.bincount(utterance) - 1, 1)[utterance]
    rivals = np.log(of_others(np.exp(scores.clip(max=20), dtype=float)) + NO_RIVAL)
    return np.vstack([scores, mean, rivals])


def stack_inputs(scores: np.ndarray, history: np.ndarray, word_index: np.ndarray) -> np.ndarray:
    """From (streams, words) scores and what `WordHistory` gives.

    The last three rows say whether a word is its utterance's first or last, and how familiar it is.
    """
    odds, familiarity = history.T
    is_first = word_index == 0
    streams = beside_others(np.vstack([scores, odds]), word_index)
    return np.vstack([streams, is_first, np.roll(is_first, -1), familiarity])


@dataclass
class Regression:
    weights: np.ndarray
    threshold: float  # the log odds above which lie as many training words as are prominent


@dataclass
class Stack:
    """Its methods take the output of `stack_inputs`, and give a value for each word."""

    known: Regression
    unseen: Regression

    def log_odds(self, inputs: np.ndarray) -> np.ndarray:
        known, unseen = (logits(inputs[:-1].T, each.weights) for each in (self.known, self.unseen))
        return unseen + inputs[-1] * (known - unseen)

    def thresholds(self, inputs: np.ndarray) -> np.ndarray:
        return self.unseen.threshold + inputs[-1] * (self.known.threshold - self.unseen.threshold)


def _fit(
    inputs: np.ndarray, labels: np.ndarray, roles: np.ndarray, used: Sequence[Role]
) -> Regression:
    """The paper's streams count as one term, their sum. Each other `used` stream is a term."""
    from scipy.linalg import block_diag  # slow to import, and most fusions fit nothing

    terms = np.vstack([roles == "paper", np.eye(len(roles))[np.isin(roles, used)]])
    terms /= (terms @ inputs[: len(roles)]).std(axis=1, keepdims=True).clip(min=LEAST_SPREAD)
    own = terms.copy()
    own[0] *= PAPERS_SCALE
    matrix = block_diag(own, terms, terms, 2 * np.eye(2))
    fitted = fit_logistic((matrix @ inputs).T, labels, ridge=RIDGE)
    weights = np.append(fitted[:-1] @ matrix, fitted[-1])
    return Regression(weights, float(np.quantile(logits(inputs.T, weights), 1 - labels.mean())))


def fit_stack(inputs: np.ndarray, labels: np.ndarray, roles: Sequence[Role]) -> Stack:
    """`inputs` are from `stack_inputs`, of out-of-sample scores of streams with these `roles`."""
    with_history = np.array([*roles, "aware"])
    return Stack(
        known=_fit(inputs[:-1], labels, with_history, ["blind", "aware"]),
        unseen=_fit(inputs[:-1], labels, with_history, ["blind"]),
    )


class LearnedFusion:
    """A `Stack` as an entry in the table of fusions."""

    def __init__(self, roles: Sequence[Role]) -> None:
        self._roles = roles

    def fit(self, scores: np.ndarray, labels: np.ndarray) -> None:
        self._stack = fit_stack(scores[..., 1], labels > 0, self._roles)

    def decision_function(self, scores: np.ndarray) -> np.ndarray:
        return two_classes(self._stack.log_odds(scores[..., 1]))
