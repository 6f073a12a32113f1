"""Training the `robust` recogniser on clean tokens and made-up variations of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from scipy.optimize import minimize
from sklearn.neural_network import MLPClassifier

from avf.frames import Frames
from avf.logistic import sigmoid
from avf.projections import discriminants
from avf.recognition import augment, hmm
from avf.recognition.familiarity import Evidence, Familiarity, fit_familiarity
from avf.recognition.lips import fit_components, project
from avf.recognition.mllt import fit_mllt
from avf.recognition.robust import (
    Fusion,
    NetworkStream,
    Robust,
    evidence_of,
    log_posteriors,
    modalities_of,
    robust_sources,
    signs_of_reliability,
)
from avf.recognition.sources import Timed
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
DECAY = 0.01
DROWNED = (-40.0, -30.0)  # dB SNR: what is left is noise alone


@dataclass(frozen=True)
class Recipe:
    """`kind` is `clean` (GMMs on clean tokens), `lda` (GMMs on discriminants) or `network`."""

    kind: str
    lags: Lags
    discriminants: int = 0


RECIPES = {
    "clean": Recipe("clean", {"mfcc": [0]}),
    "noisy": Recipe("lda", {"mel": [-6, -4, -2, 0, 2, 4, 6]}, 24),
    "network": Recipe("network", {"centred": [-9, -6, -4, -2, -1, 0, 1, 2, 4, 6, 9]}),
    "lips": Recipe("lda", {"lips": [-8, -4, 0, 4, 8]}, 20),
}


def _align(clean: Sources, labels: np.ndarray, states: np.ndarray) -> tuple[hmm.WordModels, Frames]:
    """Simple word models, and each frame's state under its own word's."""
    lags = {"mfcc": [0]} if "mfcc" in clean else {"lips": [-4, 0, 4]}
    stream = fit_stream(clean, labels, states, lags=lags, mixtures=1)
    frames = stream.projection(clean)
    classes = np.empty(len(frames.data), int)
    for word in np.unique(labels):
        own = frames.select(labels == word)
        path = stream.models.to_hmmlearn(word).predict(own.data, own.lengths)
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
    count = len(models.stay)
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        batch_size=min(256, len(inputs)),
        alpha=0.02,
        random_state=np.random.RandomState(seed),
    )
    for rate in EPOCH_RATES:
        network.set_params(learning_rate_init=rate)
        vars(network).pop("_optimizer", None)  # it is made anew, with the new rate
        network.partial_fit(inputs, classes[rows], classes=np.arange(count))
    hidden = standardise.then(network.coefs_[0])
    hidden = Projection(lags, hidden.matrix, hidden.offset - network.intercepts_[0])
    prior = (np.bincount(classes, minlength=count) + 1) / len(classes)
    return NetworkStream(hidden, network.coefs_[1], network.intercepts_[1], np.log(prior), models)


def _fit_discriminant(
    sources: Sources, labels: np.ndarray, classes: np.ndarray, states: np.ndarray, recipe: Recipe
) -> Stream:
    projection, sample, rows = standardised_sample(sources, recipe.lags)
    projection = projection.then(
        discriminants(sample, classes[rows], recipe.discriminants, ridge=0.02)
    )
    trainer = hmm.Trainer(projection(sources), labels, states)
    transform, models = fit_mllt(trainer, trainer.fit(iterations=2), rounds=1)
    return Stream(projection.then(transform.T), models)


def fit_fusion(names: list[str], scores: np.ndarray, labels: np.ndarray) -> Fusion:
    """Minimise the cross-entropy of (streams, tokens, words) out-of-sample scores."""
    signs, lead = (
        signs_of_reliability(scores),
        (scores.max(axis=2) - scores.mean(axis=2)).mean(axis=1),
    )
    shape = (signs.shape[1] + 1, len(names))
    fusion = Fusion(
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
    fusions: Mapping[str, Fusion],
    names: list[str],
    known: Evidence,
    labels: np.ndarray,
    noise: list[Evidence],
) -> dict[str, Familiarity]:
    """The evidence is from all the streams in `names`."""
    familiarities = {}
    for modalities, fusion in fusions.items():
        which, drowned = [names.index(name) for name in fusion.streams], None
        own = known.of_streams(which, heard="audio" in modalities)
        if modalities == "audio":  # with a picture, a word may be known in any noise
            alone = Evidence.joined(noise).of_streams(which, heard=True)
            drowned = alone, fusion(alone.scores).argmax(axis=1)
        recognised = fusion(own.scores).argmax(axis=1)
        familiarities[modalities] = fit_familiarity(own, labels, recognised, drowned)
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


def fit_robust(
    spectra: Frames | None,
    lips: Sequence[Timed] | None,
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
    rng, tokens = np.random.default_rng(seed), len(labels)
    copies = int(np.clip(TRAINING_FRAMES // lengths.sum(), *COPIES))
    components, seen = None, []
    if lips:
        mirrored = [(times, images[..., ::-1]) for times, images in lips]
        components = fit_components([*lips, *mirrored], LIP_COMPONENTS)
        seen = _varied_lips(lips, lengths.tolist(), components, copies, rng)
    heard, tuning_heard, drowned = [], [], []
    if spectra and bank is not None:
        voices = (
            augment.warp_spectra(spectra, rng) if new_voices else spectra for _ in range(copies - 1)
        )
        heard = [spectra, *(augment.add_noise(voice, bank, rng) for voice in voices)]
        tuning_heard = [
            spectra,
            *(augment.add_noise(spectra, bank, rng) for _ in range(min(copies, TUNING_COPIES) - 1)),
        ]
        if open_set:
            drowned = [augment.add_noise(spectra, bank, rng, DROWNED) for _ in range(2)]
    modalities = ["audio"] * bool(heard) + ["video"] * bool(seen)
    recipes = {
        name: own for name, own in RECIPES.items() if modalities_of(own.lags) <= set(modalities)
    }

    def sources(sounds: list[Frames], pictures: list[Frames], which: np.ndarray) -> Sources:
        joined = [
            Frames.joined([f.select(which) for f in own]) if own else None
            for own in (sounds, pictures)
        ]
        return robust_sources(joined[0], joined[1], states.max())

    everything = np.ones(tokens, bool)
    models, classes = _align(sources(heard[:1], seen[:1], everything), labels, states)

    def fit_streams(which: np.ndarray) -> dict[str, Stream | NetworkStream]:
        varied, own = sources(heard, seen, which), labels[which]
        targets = np.tile(classes.select(which).data, copies)
        streams: dict[str, Stream | NetworkStream] = {}
        for name, recipe in recipes.items():
            if recipe.kind == "clean":
                streams[name] = fit_stream(
                    select(varied, np.arange(len(own))), own, states, lags=recipe.lags
                )
            elif recipe.kind == "network":
                streams[name] = _fit_network(varied, targets, models, recipe.lags, seed % 2**32)
            else:
                streams[name] = _fit_discriminant(
                    varied, np.tile(own, copies), targets, states, recipe
                )
        return streams

    streams, scores, truths = fit_streams(everything), [], []
    known: list[Evidence] = []
    noise: list[Evidence] = []
    repeats = max(len(tuning_heard), 1)
    for fold in np.unique(inner):
        held = inner == fold
        # A word that the other folds lack says nothing about the streams' reliability.
        scorable = held & np.isin(labels, labels[~held])
        scorers = fit_streams(~held) if scorable.any() else streams
        held = scorable if scorable.any() else held
        tuning = sources(tuning_heard, seen[:1] * repeats, held)
        scores.append(np.array([stream.score(tuning) for stream in scorers.values()]))
        truths.append(np.tile(labels[held], repeats))
        if open_set:
            known.append(evidence_of(scorers.values(), tuning, scores[-1]))
        if drowned:
            alone = sources(drowned, seen[:1] * len(drowned), held)
            own = np.array([stream.score(alone) for stream in scorers.values()])
            noise.append(evidence_of(scorers.values(), alone, own))
    by_stream, fusions = dict(zip(recipes, np.hstack(scores), strict=True)), {}
    for allowed in sorted({(modality,) for modality in modalities} | {tuple(modalities)}):
        if names := [
            name for name, own in recipes.items() if modalities_of(own.lags) <= set(allowed)
        ]:
            fusions["+".join(allowed)] = fit_fusion(
                names, np.array([by_stream[n] for n in names]), np.concatenate(truths)
            )
    if not open_set:
        return Robust(components, streams, fusions, {})
    evidence = Evidence.joined(known), np.concatenate(truths), noise
    return Robust(
        components, streams, fusions, _fit_familiarities(fusions, list(recipes), *evidence)
    )
