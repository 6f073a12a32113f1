"""One fold of the paper's size on synthetic frames: the same models and EM steps for everyone."""

import numpy as np

from avf.frames import Frames
from avf.recognition.hmm import Trainer, WordModels, score
from benchmarks.timing import seconds

WORDS, TRAIN, TEST, STATES, DIMENSIONS, ITERATIONS = 16, 126, 42, 18, 48, 10
SAMPLE = 2  # words that the slow libraries train, and whose tokens they score


def tokens(per_word: int, seed: int, *, equal: bool = False) -> tuple[Frames, np.ndarray]:
    centres = np.random.default_rng(0).normal(0, 0.5, (WORDS, STATES, 3, DIMENSIONS))
    rng, labels, sequences = np.random.default_rng(seed), np.repeat(np.arange(WORDS), per_word), []
    for word in labels:
        length = 80 if equal else rng.integers(60, 101)
        means = centres[word, np.arange(length) * STATES // length, rng.integers(3, size=length)]
        sequences.append(rng.normal(means, 0.8).astype(np.float32))
    return Frames.of(sequences), labels


def start() -> WordModels:
    return Trainer(*tokens(TRAIN, 1), np.full(WORDS, STATES)).fit(iterations=1)


def ours() -> dict[str, float]:
    (frames, labels), test, first = tokens(TRAIN, 1), tokens(TEST, 2)[0], start()

    def train() -> None:
        trainer, models = Trainer(frames, labels, first.states), first
        for _ in range(ITERATIONS):
            models = trainer.step(models)

    return {"train": seconds(train, 3), "score": seconds(lambda: score(first, test), 3)}


def hmmlearn() -> dict[str, float]:
    (frames, labels), (test, spoken), first = tokens(TRAIN, 1), tokens(TEST, 2), start()
    models = [
        first.to_hmmlearn(word).set_params(n_iter=ITERATIONS, tol=-np.inf) for word in range(WORDS)
    ]
    heard = test.select(spoken < SAMPLE).split()
    scoring = seconds(lambda: [model.score(token) for model in models for token in heard])
    own = [frames.select(labels == word) for word in range(SAMPLE)]
    training = seconds(
        lambda: [m.fit(f.data, f.lengths) for m, f in zip(models, own, strict=False)]
    )
    return {"train": training * WORDS / SAMPLE, "score": scoring * WORDS / SAMPLE}


def pomegranate() -> dict[str, float]:
    """On tokens of equal length, which lets it batch them."""
    import torch
    from pomegranate.distributions import Normal
    from pomegranate.gmm import GeneralMixtureModel
    from pomegranate.hmm import DenseHMM

    torch.set_num_threads(1)
    first = start()
    train = torch.tensor(tokens(TRAIN, 1, equal=True)[0].data).reshape(WORDS, TRAIN, 80, -1)
    test = torch.tensor(tokens(TEST, 2, equal=True)[0].data).reshape(WORDS * TEST, 80, -1)

    def model(word: int) -> DenseHMM:
        own = first.to_hmmlearn(word)
        states = [
            GeneralMixtureModel(
                [
                    Normal(m.astype("f4"), v.astype("f4"), "diag", min_cov=1e-3)
                    for m, v in zip(means, variances, strict=True)
                ]
            )
            for means, variances in zip(own.means_, own.covars_, strict=True)
        ]
        edges = (0.99 * own.transmat_).astype("f4")
        starts, ends = own.startprob_.astype("f4"), np.full(STATES, 1 / STATES, "f4")
        return DenseHMM(states, edges, starts, ends, check_data=False)

    def fit() -> None:
        for own, frames in zip(models, train, strict=False):
            for _ in range(ITERATIONS):
                own.summarize(frames)
                own.from_summaries()

    models = [model(word) for word in range(SAMPLE)]
    scoring = seconds(lambda: [own.log_probability(test) for own in models], 2)
    return {"train": seconds(fit) * WORDS / SAMPLE, "score": scoring * WORDS / SAMPLE}
