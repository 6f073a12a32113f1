"""Word models in pomegranate, the fastest stock library that we know for them."""

import numpy as np
import torch
from pomegranate.distributions import Normal
from pomegranate.gmm import GeneralMixtureModel
from pomegranate.hmm import DenseHMM

QUICKEST_BATCH = 256  # tokens
torch.set_num_threads(1)


def chain(means: np.ndarray, variances: np.ndarray) -> DenseHMM:
    """A left-to-right model from (states, mixtures, dimensions) Gaussians."""

    def state(its_means: np.ndarray, its_variances: np.ndarray) -> Normal | GeneralMixtureModel:
        each = zip(its_means.astype("f4"), its_variances.astype("f4"), strict=True)
        parts = [Normal(*pair, "diag", min_cov=1e-3, check_data=False) for pair in each]
        return GeneralMixtureModel(parts, check_data=False) if len(parts) > 1 else parts[0]

    count = len(means)
    edges = 0.75 * np.eye(count, dtype="f4") + 0.24 * np.eye(count, k=1, dtype="f4")
    starts, ends = np.eye(count, dtype="f4")[0], np.full(count, 1 / count, "f4")
    return DenseHMM(list(map(state, means, variances)), edges, starts, ends, check_data=False)


def batch(tokens: list[np.ndarray], length: int) -> torch.Tensor:
    """All tokens stretched to one `length`. A real script would have to pad them, or go singly."""
    rows = [token[np.arange(length) * len(token) // length] for token in tokens]
    return torch.tensor(np.array(rows, "f4"))


def score(model: DenseHMM, tokens: torch.Tensor) -> torch.Tensor:
    return torch.cat([model.log_probability(part) for part in tokens.split(QUICKEST_BATCH)])


def improve(model: DenseHMM, tokens: torch.Tensor, steps: int) -> None:
    for _ in range(steps):
        model.summarize(tokens)
        model.from_summaries()


def fit_word(tokens: torch.Tensor, states: int, mixtures: int = 3, steps: int = 3) -> DenseHMM:
    """As much work as avf does: so many EM `steps` with one Gaussian a state, then two, ..."""
    parts = np.array_split(tokens.numpy(), states, axis=1)
    means = np.array([part.mean(axis=(0, 1)) for part in parts])[:, None]
    spreads = np.array([part.std(axis=(0, 1)) for part in parts])[:, None]
    for size in range(1, mixtures + 1):
        nudges = 0.2 * (np.arange(size) - (size - 1) / 2)[:, None]
        model = chain(means + nudges * spreads, np.repeat(spreads**2, size, axis=1))
        improve(model, tokens, steps)
    return model
