"""Training the streams of sentences on one training part."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from avf.clip import Timed
from avf.frames import Frames
from avf.parts import MODALITIES
from avf.recognition import augment
from avf.recognition.lessons import FeatureLessons, LipLessons, LipSpace, SoundLessons
from avf.recognition.lips import fit_components, on_components
from avf.recognition.methods import StreamRecipe
from avf.recognition.reliability import fit_fusion
from avf.recognition.spoiling import spoiled
from avf.recognition.state_network import Course, Lessons, fit_state_networks
from avf.recognition.streams import fit_stream, select
from avf.recognition.synchrony import Synchrony, fit_sharpness, fit_synchrony
from avf.sentences.alignment import state_runs
from avf.sentences.frame_weights import rows_to_learn_from
from avf.sentences.streams import (
    FusedStream,
    GaussianStream,
    NetworkStream,
    PapersFeatures,
    Senses,
    StateStream,
    TrainedStream,
)
from avf.sentences.training_part import TrainingPart
from avf.sentences.utterances import Utterances

LONGEST_PIECE = 600  # 10 ms frames of an utterance that a network learns from at once
# One network sees 0.32 s each way. As that learns a small corpus by heart, another sees 0.1 s.
COURSE = Course(
    dilations=((1, 1, 1, 2), (1, 1, 2, 4, 8)), width=96, frames=5_400_000, epochs=(6, 60), silence=0
)
LIPS_COURSE = replace(COURSE, frames=8_100_000, epochs=(6, 90))  # lips take longer to learn
MEAN_ERROR = 0.4  # of a frame's distance from the mean
HELD_UNTIL = 0.6  # the share of the networks' training that goes without the held-out utterances
# The held-out copies that the fusion learns from: the SNRs, and whether the picture is spoiled.
FUSION_COPIES = (
    ((60, 60), False),
    ((5, 25), False),
    ((-10, 10), False),
    ((-10, 10), False),
    ((10, 40), True),
    ((-10, 15), True),
)


class _OffCentreLips(LipLessons):
    """Lips lose their utterance's mean, which moves with its words and pauses. So does this one."""

    def vary(self, which: np.ndarray, rng: np.random.Generator) -> Frames:
        frames = super().vary(which, rng)
        errors = frames.data[rng.integers(len(frames.data), size=len(which))]
        errors *= MEAN_ERROR * rng.standard_normal((len(which), 1), np.float32)
        return frames.like(frames.data + frames.spread(errors))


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
    sources = features(part.utterances)

    def fit(which: np.ndarray) -> GaussianStream:
        labels, lengths = state_runs(states.select(which))
        stream = fit_stream(
            select(sources, which),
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
    course = COURSE
    if bank is not None:
        spectra = Frames(part.utterances.spectra.data, pieces)
        lessons = SoundLessons(spectra, bank, new_voices=new_voices)
    elif source == "video":
        space = LipSpace.of(part.utterances.sources[source])
        frames = Frames(part.utterances.projected(source, space.basis).data, pieces)
        lessons, course = _OffCentreLips(frames, space, rng, new_faces=new_voices), LIPS_COURSE
    else:
        copies = [copy.sources[source] for copy in (part.utterances, *noisy)]
        lessons = FeatureLessons(copies, lengths, pieces)
    utterance = np.repeat(np.arange(len(lengths)), counts)  # of each piece
    rest, every = np.flatnonzero(np.isin(utterance, part.rest)), np.arange(len(pieces))
    inner, network = fit_state_networks(
        lessons,
        Frames(part.fine_states().data, pieces),
        part.alignment.topology.counts,
        [(rest, HELD_UNTIL), (every, 1 - HELD_UNTIL)],
        course.lasting(epochs),
        rng,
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

    synchrony = fit_synchrony(*clean_and_noisy(part.rest))
    spectra, lips = clean_and_noisy(part.held)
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
    inner = _senses(heard.inner[0], seen.inner[0], synchrony)
    states = part.alignment.states.select(part.held)
    labels = np.tile(states.data, len(FUSION_COPIES))
    copy_of, rows = np.divmod(
        rows_to_learn_from(labels, len(part.alignment.topology.stay)), len(states.data)
    )
    score_parts, sign_parts = [], []
    for number, (snrs, is_spoiled) in enumerate(FUSION_COPIES):
        lips = list(spoiled(held.sources["video"], rng)) if is_spoiled else held.sources["video"]
        copy = Utterances(held.lengths, {"audio": _noisy(held, bank, snrs, rng), "video": lips})
        by_stream, its_signs = inner(copy)
        score_parts.append([stream[rows[copy_of == number]] for stream in by_stream])
        sign_parts.append(its_signs.data[rows[copy_of == number]])
    scores, signs, labels = np.hstack(score_parts), np.vstack(sign_parts), states.data[rows]
    turn = states.spread(np.arange(len(part.held)) % 2)[rows]
    fusion, *halves = (
        fit_fusion(list(MODALITIES), scores[:, which], labels[which], signs[which])
        for which in (slice(None), turn == turn.max(), turn == turn.min())
    )
    stream = FusedStream(_senses(heard.stream, seen.stream, synchrony), fusion)
    return TrainedStream(stream, [FusedStream(inner, half) for half in halves])
