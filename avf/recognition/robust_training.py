"""Training the `robust` recogniser on clean tokens and made-up variations of them."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from avf.clip import Timed
from avf.frames import Frames
from avf.logistic import sigmoid
from avf.projections import discriminants
from avf.recognition import augment, hmm
from avf.recognition.familiarity import Evidence, Familiarity, fit_familiarity
from avf.recognition.lips import fit_components, project
from avf.recognition.mllt import fit_mllt
from avf.recognition.robust import (
    NetworkStream,
    ReliabilityFusion,
    Robust,
    evidence_of,
    log_posteriors,
    modalities_of,
    robust_sources,
    signs_of_reliability,
)
from avf.recognition.streams import (
    Lags,
    Projection,
    Sources,
    Stream,
    fit_stream,
    select,
    standardised_sample,
    windows,
)

LIP_COMPONENTS = 40
COPIES = (3, 12)  # of each token, as many as fit in `TRAINING_FRAMES`
TRAINING_FRAMES = 250_000
TUNING_COPIES = 8
HIDDEN_UNITS = 256
EPOCH_RATES = (2e-3, 2e-3, 4e-4)
LDA_RIDGE = 0.015
DECAY = 0.01
DROWNED = (-40.0, -30.0)  # dB SNR: what is left is noise alone


@dataclass(frozen=True)
class RobustStream:
    """`kind` is `clean` (GMMs on clean tokens), `lda` (GMMs on discriminants) or `network`."""

    kind: str
    lags: Lags
    discriminants: int = 0


RECIPES = {
    "clean": RobustStream("clean", {"mfcc": [0]}),
    "noisy": RobustStream("lda", {"mel": [-6, -4, -2, 0, 2, 4, 6]}, 24),
    "network": RobustStream("network", {"centred": [-9, -6, -4, -2, -1, 0, 1, 2, 4, 6, 9]}),
    "lips": RobustStream("lda", {"lips": [-8, -4, 0, 4, 8]}, 20),
}


def _align(clean: Sources, labels: np.ndarray, states: np.ndarray) -> tuple[hmm.WordModels, Frames]:
    """Simple word models, and each frame's state under its own word's."""
    lags = {"mfcc": [0]} if "mfcc" in clean else {"lips": [-4, 0, 4]}
    stream = fit_stream(clean, labels, states, lags=lags, mixtures=1)
    frames = stream.projection(clean)
    classes = np.empty(len(frames.data), int)
    for word in np.unique(labels):
        tokens = frames.select(labels == word)
        path = stream.models.to_hmmlearn(word).predict(tokens.data, tokens.lengths)
        classes[frames.spread(labels == word)] = stream.models.firsts[word] + path
    return stream.models, frames.like(classes)


def _fit_network(
    sources: Sources, classes: np.ndarray, models: hmm.WordModels, lags: Lags, seed: int
) -> NetworkStream:
    standardise, _, _ = standardised_sample(sources, lags)
    rows = slice(None, None, len(classes) // (TRAINING_FRAMES + 1) + 1)
    (inputs,) = windows(sources, lags, rows)
    inputs *= standardise.matrix.diagonal()
    inputs -= standardise.offset
    count, targets = len(models.stay), classes[rows]
    if len(missing := np.setdiff1d(np.arange(count), targets)):  # every state needs an output
        inputs = np.pad(inputs, ((0, len(missing)), (0, 0)))
        targets = np.concatenate([targets, missing])
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        batch_size=min(256, len(inputs)),
        alpha=0.02,
        max_iter=1,
        warm_start=True,
        random_state=np.random.RandomState(seed),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate in EPOCH_RATES:
            network.set_params(learning_rate_init=rate).fit(inputs, targets)
    hidden = standardise.then(network.coefs_[0])
    hidden = Projection(lags, hidden.matrix, hidden.offset - network.intercepts_[0])
    prior = (np.bincount(classes, minlength=count) + 1) / len(classes)
    return NetworkStream(hidden, network.coefs_[1], network.intercepts_[1], np.log(prior), models)


def _fit_discriminant(
    sources: Sources,
    labels: np.ndarray,
    classes: np.ndarray,
    states: np.ndarray,
    recipe: RobustStream,
) -> Stream:
    projection, sample, rows = standardised_sample(sources, recipe.lags)
    projection = projection.then(
        discriminants(sample, classes[rows], recipe.discriminants, ridge=LDA_RIDGE)
    )
    trainer = hmm.Trainer(projection(sources), labels, states)
    transform, models = fit_mllt(trainer, trainer.fit(iterations=2), rounds=1)
    return Stream(projection.then(transform.T), models)


def fit_fusion(names: list[str], scores: np.ndarray, labels: np.ndarray) -> ReliabilityFusion:
    """Minimise the cross-entropy of (streams, tokens, words) out-of-sample scores."""
    signs = signs_of_reliability(scores)
    lead = (scores.max(axis=2) - scores.mean(axis=2)).mean(axis=1)
    shape = (signs.shape[1] + 1, len(names))
    fusion = ReliabilityFusion(
        names, signs.mean(axis=0), signs.std(axis=0) + 1e-6, 4 / (lead + 1e-6), np.zeros(shape)
    )
    signs, scaled = fusion.inputs(scores)
    truth = np.arange(len(labels)), labels
    decay = np.r_[np.full(shape[0] - 1, DECAY), 0.001][:, None]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        matrix = parameters.reshape(shape)
        posterior = log_posteriors(np.logaddexp(0, signs @ matrix), scaled)
        error = np.exp(posterior)
        error[truth] -= 1
        at_weights = np.einsum("tw,stw->ts", error, scaled) * sigmoid(signs @ matrix)
        gradient = signs.T @ at_weights / len(labels) + 2 * decay * matrix
        return (decay * matrix**2).sum() - posterior[truth].mean(), gradient.ravel()

    best = minimize(
        loss, fusion.matrix.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 100}
    )
    fusion.matrix = best.x.reshape(shape)
    return fusion


def _fit_familiarities(
    fusions: Mapping[str, ReliabilityFusion],
    names: list[str],
    known: Evidence,
    labels: np.ndarray,
    noise: list[Evidence],
) -> dict[str, Familiarity]:
    """The evidence is from all the streams in `names`."""
    familiarities = {}
    for modalities, fusion in fusions.items():
        which, drowned = [names.index(name) for name in fusion.streams], None
        evidence = known.of_streams(which, heard="audio" in modalities)
        if modalities == "audio":  # with a picture, a word may be known in any noise
            alone = Evidence.joined(noise).of_streams(which, heard=True)
            drowned = alone, fusion(alone.scores).argmax(axis=1)
        recognised = fusion(evidence.scores).argmax(axis=1)
        familiarities[modalities] = fit_familiarity(evidence, labels, recognised, drowned)
    return familiarities


def _varied_lips(
    lips: Sequence[Timed],
    lengths: list[int],
    components: np.ndarray,
    copies: int,
    rng: np.random.Generator,
) -> list[Frames]:
    """The tokens as they are, then `copies` − 1 moved versions."""
    moved = [augment.moved_components(components, rng) for _ in range(96)]
    mixes = [np.hstack([components, *rng.choice(moved, copies - 1)]) for _ in range(97)]
    frames = project(lips, lengths, cycle(mixes))
    return [frames.like(part) for part in np.hsplit(frames.data, copies)]


def _sources(
    sounds: list[Frames], pictures: list[Frames], which: np.ndarray, states: np.ndarray
) -> Sources:
    """The chosen tokens of every copy, one copy after the other."""

    def joined(copies: list[Frames]) -> Frames | None:
        return Frames.joined([copy.select(which) for copy in copies]) if copies else None

    return robust_sources(joined(sounds), joined(pictures), states.max())


class _StreamTrainer:
    """Trains the streams on any part of the tokens' copies. The first copies are unchanged."""

    def __init__(
        self,
        heard: list[Frames],
        seen: list[Frames],
        labels: np.ndarray,
        states: np.ndarray,
        seed: int,
    ) -> None:
        self._heard, self._seen = heard, seen
        self._labels, self._states, self._seed = labels, states, seed
        present = {"audio": heard, "video": seen}
        self.modalities = [name for name, copies in present.items() if copies]
        unchanged = _sources(heard[:1], seen[:1], np.arange(len(labels)), states)
        self._models, self._classes = _align(unchanged, labels, states)

    def fit(self, which: np.ndarray) -> dict[str, Stream | NetworkStream]:
        states, labels = self._states, self._labels[which]
        copies = len(self._heard or self._seen)
        varied = _sources(self._heard, self._seen, which, states)
        targets = np.tile(self._classes.select(which).data, copies)
        streams: dict[str, Stream | NetworkStream] = {}
        for name in _streams_within(self.modalities):
            recipe = RECIPES[name]
            if recipe.kind == "clean":
                unchanged = select(varied, np.arange(len(labels)))
                streams[name] = fit_stream(unchanged, labels, states, lags=recipe.lags)
            elif recipe.kind == "network":
                seed = self._seed % 2**32
                streams[name] = _fit_network(varied, targets, self._models, recipe.lags, seed)
            else:
                all_labels = np.tile(labels, copies)
                streams[name] = _fit_discriminant(varied, all_labels, targets, states, recipe)
        return streams


def _streams_within(modalities: Sequence[str]) -> list[str]:
    return [name for name in RECIPES if modalities_of(RECIPES[name].lags) <= set(modalities)]


def _fit_fusions(
    modalities: list[str], scores: np.ndarray, labels: np.ndarray
) -> dict[str, ReliabilityFusion]:
    """One for each modality alone, and one for all. `scores` are those of all streams."""
    by_stream = dict(zip(_streams_within(modalities), scores, strict=True))
    fusions = {}
    for allowed in sorted({(modality,) for modality in modalities} | {tuple(modalities)}):
        if names := _streams_within(allowed):
            chosen = np.array([by_stream[name] for name in names])
            fusions["+".join(allowed)] = fit_fusion(names, chosen, labels)
    return fusions


def fit_robust(
    spectra: Frames | None,
    lips: Sequence[Timed],
    lengths: np.ndarray,
    labels: np.ndarray,
    states: np.ndarray,
    *,
    bank: np.ndarray | None,
    inner: np.ndarray,
    new_voices: bool,
    open_set: bool,
    seed: int,
) -> Robust:
    """`inner` gives each token's inner fold, for the out-of-sample scores that train the fusion.

    Shifted formants prepare for `new_voices`, but only blur the models of known ones.
    With `open_set`, the model also learns to tell its words from all else. No answer changes.
    """
    rng = np.random.default_rng(seed)
    copies = int(np.clip(TRAINING_FRAMES // lengths.sum(), *COPIES))
    components, seen = None, []
    if lips:
        mirrored = [Timed(times, images[..., ::-1]) for times, images in lips]
        components = fit_components([*lips, *mirrored], LIP_COMPONENTS)
        seen = _varied_lips(lips, lengths.tolist(), components, copies, rng)
    heard, tuning_heard, drowned = [], [], []
    if spectra and bank is not None:
        heard, tuning_heard = [spectra], [spectra]
        for _ in range(copies - 1):
            voice = augment.warp_spectra(spectra, rng) if new_voices else spectra
            heard.append(augment.add_noise(voice, bank, rng))
        for _ in range(min(copies, TUNING_COPIES) - 1):
            tuning_heard.append(augment.add_noise(spectra, bank, rng))
        if open_set:
            drowned = [augment.add_noise(spectra, bank, rng, DROWNED) for _ in range(2)]

    trainer = _StreamTrainer(heard, seen, labels, states, seed)
    streams = trainer.fit(np.arange(len(labels)))
    scores, truths, known, noise = [], [], [], []
    repeats = max(len(tuning_heard), 1)
    for fold in np.unique(inner):
        held, scorers = inner == fold, streams
        # A word that the other folds lack says nothing about the streams' reliability.
        if (scorable := held & np.isin(labels, labels[~held])).any():
            held, scorers = scorable, trainer.fit(~held)
        tuning = _sources(tuning_heard, seen[:1] * repeats, held, states)
        scores.append(np.array([stream.score(tuning) for stream in scorers.values()]))
        truths.append(np.tile(labels[held], repeats))
        if open_set:
            known.append(evidence_of(scorers.values(), tuning, scores[-1]))
        if drowned:
            alone = _sources(drowned, seen[:1] * len(drowned), held, states)
            noise_scores = np.array([stream.score(alone) for stream in scorers.values()])
            noise.append(evidence_of(scorers.values(), alone, noise_scores))

    truth = np.concatenate(truths)
    fusions = _fit_fusions(trainer.modalities, np.hstack(scores), truth)
    familiarities = {}
    if open_set:
        evidence = Evidence.joined(known)
        familiarities = _fit_familiarities(fusions, list(streams), evidence, truth, noise)
    return Robust(components, streams, fusions, familiarities)
