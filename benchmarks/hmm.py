"""One fold of the paper's size on synthetic frames: the same models and EM steps for everyone."""

import numpy as np

from avf.frames import Frames
from avf.recognition.hmm import Trainer, WordModels, score
from benchmarks.timing import seconds

WORDS, TRAIN, TEST, STATES, DIMENSIONS, ITERATIONS = 16, 126, 42, 18, 48, 10
LENGTH = 80  # frames, on average
SAMPLE = 2  # words that the slow libraries train, and whose tokens they score


def tokens(per_word: int, seed: int) -> tuple[Frames, np.ndarray]:
    centres = np.random.default_rng(0).normal(0, 0.5, (WORDS, STATES, 3, DIMENSIONS))
    rng, labels, sequences = np.random.default_rng(seed), np.repeat(np.arange(WORDS), per_word), []
    for word in labels:
        length = rng.integers(LENGTH - 20, LENGTH + 21)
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
    from benchmarks.stock_hmm import batch, chain, improve
    from benchmarks.stock_hmm import score as score_with

    (frames, labels), first = tokens(TRAIN, 1), start()
    train = [batch(frames.select(labels == word).split(), LENGTH) for word in range(SAMPLE)]
    test = batch(tokens(TEST, 2)[0].split(), LENGTH)
    starts = [first.to_hmmlearn(word) for word in range(SAMPLE)]
    models = [chain(each.means_, each.covars_) for each in starts]
    scoring = seconds(lambda: [score_with(model, test) for model in models], 3)
    training = seconds(
        lambda: [improve(*pair, ITERATIONS) for pair in zip(models, train, strict=True)], 2
    )
    return {"train": training * WORDS / SAMPLE, "score": scoring * WORDS / SAMPLE}
