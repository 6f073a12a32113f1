"""Training the streams of sentences on one training part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from avf.clip import Timed
from avf.frames import Frames
from avf.rates import STRIDE
from avf.recognition import augment
from avf.recognition.lessons import FeatureLessons, Lessons, LipLessons, SoundLessons
from avf.recognition.lips import fit_components, on_components
from avf.recognition.methods import StreamRecipe
from avf.recognition.spoiling import spoiled
from avf.recognition.state_network import fit_state_network
from avf.recognition.streams import fit_stream
from avf.recognition.synchrony import Synchrony, fit_sharpness, fit_synchrony
from avf.sentences.alignment import Alignment, state_runs
from avf.sentences.frame_weights import fit_frame_weights
from avf.sentences.streams import (
    FusedStream,
    GaussianStream,
    NetworkStream,
    PapersFeatures,
    Senses,
    StateStream,
    TrainedStream,
)
from avf.sentences.utterances import Utterances

LONGEST_PIECE = 600  # 10 ms frames of an utterance that a network learns from at once
SEEN_FRAMES = 4_500_000  # by a network over all its epochs, within `EPOCHS`
EPOCHS = (6, 60)
# The held-out copies that the fusion learns from: the SNRs, and whether the picture is spoiled.
FUSION_COPIES = (
    ((60, 60), False),
    ((5, 25), False),
    ((-10, 10), False),
    ((-10, 10), False),
    ((10, 40), True),
    ((-10, 15), True),
)


@dataclass
class TrainingPart:
    utterances: Utterances  # clean
    alignment: Alignment
    held: np.ndarray  # the indices of those that the inner streams go without

    @property
    def is_held(self) -> np.ndarray:
        return np.isin(np.arange(len(self.utterances.lengths)), self.held)

    @property
    def rest(self) -> np.ndarray:
        """The indices of the others, if there are any."""
        return self.held if self.is_held.all() else np.flatnonzero(~self.is_held)

    def fine_states(self) -> Frames:
        """Every 10 ms."""
        fine = Frames(np.empty(0), self.utterances.lengths)
        rows = fine.spread(self.alignment.states.starts) + fine.positions() // STRIDE
        return fine.like(self.alignment.states.data[rows])


def fit_gaussians(
    part: TrainingPart,
    recipe: StreamRecipe,
    *,
    cepstra: int | None,
    components: int | None,
    tau: int | None,
    mixtures: int,
) -> TrainedStream:
    others = {name: each for name, each in part.utterances.sources.items() if name != "audio"}
    axes = {name: fit_components(each, components or 1) for name, each in others.items()}
    features, states = PapersFeatures(cepstra, axes), part.fine_states()

    def fit(which: np.ndarray) -> GaussianStream:
        labels, lengths = state_runs(states.select(which))
        stream = fit_stream(
            features(part.utterances.select(which)),
            labels,
            np.ones(len(part.alignment.topology.stay), int),
            lags=recipe.lags(tau or 0),
            cca=recipe.cca is not None,
            mllt=recipe.mllt,
            mixtures=mixtures,
            token_lengths=lengths,
        )
        return GaussianStream(features, stream)

    return TrainedStream(fit(np.arange(len(states.lengths))), [fit(part.rest)])


def fit_network(
    part: TrainingPart,
    source: str,
    *,
    noisy: Sequence[Utterances],
    bank: np.ndarray | None,
    new_voices: bool,
    epochs: int | None,
    seed: int,
) -> TrainedStream:
    """A user's feature that hears comes with `noisy` copies; the sound's noise is made here."""
    lengths, rng = part.utterances.lengths, np.random.default_rng(seed)
    counts = -(-lengths // LONGEST_PIECE)
    pieces = np.concatenate(
        [
            np.diff(np.linspace(0, length, count + 1).astype(int))
            for length, count in zip(lengths, counts, strict=True)
        ]
    )
    lessons: Lessons
    if bank is not None:
        spectra = Frames(part.utterances.spectra.data, pieces)
        lessons = SoundLessons(spectra, bank, new_voices=new_voices)
    elif source == "video":
        lessons = LipLessons(part.utterances.sources[source], lengths, pieces, rng)
    else:
        copies = [copy.sources[source] for copy in (part.utterances, *noisy)]
        lessons = FeatureLessons(copies, lengths, pieces)
    network, inner = fit_state_network(
        lessons,
        Frames(part.fine_states().data, pieces),
        len(part.alignment.topology.stay),
        np.repeat(part.is_held, counts),
        epochs=epochs or np.clip(SEEN_FRAMES / lengths.sum(), *EPOCHS),
        rng=rng,
    )
    return TrainedStream(NetworkStream(source, network), [NetworkStream(source, inner)])


def _noisy(
    utterances: Utterances, bank: np.ndarray, snrs: augment.Range, rng: np.random.Generator
) -> list[Timed]:
    spectra = augment.add_noise(utterances.spectra, bank, rng, snrs).split()
    return list(map(Timed, (times for times, _ in utterances.sources["audio"]), spectra))


def _synchrony(
    part: TrainingPart, axes: np.ndarray, bank: np.ndarray, rng: np.random.Generator
) -> Synchrony:
    def clean_and_noisy(which: np.ndarray) -> tuple[list[Timed], list[Timed]]:
        chosen = part.utterances.select(which)
        spectra = [*chosen.sources["audio"], *_noisy(chosen, bank, augment.SNR_RANGE, rng)]
        return spectra, 2 * on_components(chosen.sources["video"], axes)

    synchrony, (spectra, lips) = (
        fit_synchrony(*clean_and_noisy(part.rest)),
        clean_and_noisy(part.held),
    )
    return replace(synchrony, sharpness=fit_sharpness(synchrony.correlations(spectra, lips), lips))


def _senses(heard: StateStream, seen: StateStream, synchrony: Synchrony) -> Senses:
    assert isinstance(heard, NetworkStream) and isinstance(seen, NetworkStream)
    return Senses(heard, seen, synchrony)


def fit_fused(
    part: TrainingPart, heard: TrainedStream, seen: TrainedStream, bank: np.ndarray, seed: int
) -> TrainedStream:
    """The weights learn from the held-out utterances, in made-up noise and with made-up faults."""
    rng, held = np.random.default_rng(seed), part.utterances.select(part.held)
    assert isinstance(seen.stream, NetworkStream) and seen.stream.network.axes is not None
    synchrony = _synchrony(part, seen.stream.network.axes, bank, rng)
    inner, judged = _senses(heard.inner[0], seen.inner[0], synchrony), []
    for snrs, is_spoiled in FUSION_COPIES:
        lips = list(spoiled(held.sources["video"], rng)) if is_spoiled else held.sources["video"]
        copy = Utterances(held.lengths, {"audio": _noisy(held, bank, snrs, rng), "video": lips})
        judged.append(inner(copy))
    scores = np.hstack([each for each, _ in judged])
    signs = np.vstack([each.data for _, each in judged])
    states = part.alignment.states.select(part.held)
    labels = np.tile(states.data, len(judged))
    turn = np.tile(states.spread(np.arange(len(part.held)) % 2), len(judged))
    fusion, *halves = (
        fit_frame_weights(scores[:, rows], signs[rows], labels[rows])
        for rows in (slice(None), turn == turn.max(), turn == 0)
    )
    stream = FusedStream(_senses(heard.stream, seen.stream, synchrony), fusion)
    return TrainedStream(stream, [FusedStream(inner, half) for half in halves])
