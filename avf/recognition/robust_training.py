"""Training the `robust` recogniser: its streams, and then their fusion on out-of-sample scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice, repeat

import numpy as np

from avf.clip import Timed
from avf.frames import Frames
from avf.rates import FRAME_RATE
from avf.recognition import augment
from avf.recognition.familiarity import Evidence, Familiarity, fit_familiarity
from avf.recognition.lessons import LipLessons, LipSpace, SoundLessons
from avf.recognition.lips import on_components, project
from avf.recognition.reliability import ReliabilityFusion
from avf.recognition.robust import SEEING, Robust, evidence_of, robust_sources
from avf.recognition.robust_fusion import InnerFold, RobustTraining, Tuning, fit_fusions
from avf.recognition.robust_streams import TRAINING_FRAMES, StreamTrainer
from avf.recognition.scenes import Scenes, chosen
from avf.recognition.sighting import Sighting, sight
from avf.recognition.spoiling import spoiled
from avf.recognition.state_network import Lessons
from avf.recognition.streams import Sources
from avf.recognition.synchrony import LAGS, Synchrony, fit_sharpness, fit_synchrony

COPIES = (3, 12)  # of each token, as many as fit in `TRAINING_FRAMES`
TUNING_COPIES = 8
LIP_COPIES = 4
SPOILED_COPIES = 4
DROWNED = (-40.0, -30.0)  # dB SNR: what is left is noise alone


def _fit_familiarities(
    fusions: Mapping[str, ReliabilityFusion],
    names: list[str],
    known: Evidence,
    labels: np.ndarray,
    noise: list[Evidence],
) -> dict[str, Familiarity]:
    """`known` is from all the streams in `names`, and `noise` from those that hear."""
    familiarities = {}
    for modalities, fusion in fusions.items():
        which, drowned = [names.index(name) for name in fusion.streams], None
        evidence = known.of_streams(which, heard="audio" in modalities)
        if modalities == "audio":  # with a picture, a word may be known in any noise
            alone = Evidence.joined(noise)
            drowned = alone, fusion(alone.scores).argmax(axis=1)
        recognised = fusion(evidence.scores).argmax(axis=1)
        familiarities[modalities] = fit_familiarity(evidence, labels, recognised, drowned)
    return familiarities


class _Sounds:
    """Copies of the tokens' spectra. The first of `training` and of `tuning` are clean."""

    def __init__(
        self, spectra: Frames, bank: np.ndarray, copies: int, new_voices: bool, seed: int
    ) -> None:
        self._bank, self._rng = bank, np.random.default_rng(seed)
        self.training = [spectra]
        for _ in range(copies - 1):
            voice = augment.warp_spectra(spectra, self._rng) if new_voices else spectra
            self.training.append(self._noisy(voice, augment.SNR_RANGE))
        shape = min(copies, TUNING_COPIES) - 1, len(spectra.lengths), 1
        self._snrs = self._rng.uniform(*augment.SNR_RANGE, shape)
        self.tuning = [spectra, *(self._noisy(spectra, (snr, snr)) for snr in self._snrs)]
        self.drowned = [self._noisy(spectra, DROWNED) for _ in range(2)]

    def _noisy(self, spectra: Frames, snrs: augment.Range) -> Frames:
        return augment.add_noise(spectra, self._bank, self._rng, snrs)

    def around(self, scenes: Sequence[Timed]) -> list[Sequence[Timed]]:
        """The scenes' spectra, in as much noise as each copy in `tuning` has."""
        times, clean = [scene.times for scene in scenes], Frames.of([each for _, each in scenes])
        noisy = (self._noisy(clean, (snr, snr)).split() for snr in self._snrs)
        return [scenes, *(list(map(Timed, times, copy)) for copy in noisy)]


@dataclass
class _Pictures:
    """`intact` and each copy in `spoiled` are the lips around the tokens, on the space's axes."""

    space: LipSpace
    intact: list[Timed]
    spoiled: list[list[Timed]]
    sounds_around: list[Sequence[Timed]]  # by copy


def _lips_at(scenes: Scenes, lags: np.ndarray) -> list[Timed]:
    each = zip(scenes.lips_around, lags, scenes.lengths, strict=True)
    return [lips.cut(lag, lag + length / FRAME_RATE) for lips, lag, length in each]


def _pictures(scenes: Scenes, sounds: _Sounds | None, rng: np.random.Generator) -> _Pictures:
    space = LipSpace.of(_lips_at(scenes, np.zeros(len(scenes.lengths))))
    pictures = _Pictures(space, on_components(scenes.lips_around, space.axes), [], [])
    if sounds:
        pictures.sounds_around = sounds.around(scenes.spectra_around)
        for _ in range(min(len(sounds.tuning), SPOILED_COPIES)):
            pictures.spoiled.append(on_components(spoiled(scenes.lips_around, rng), space.axes))
    return pictures


def _lip_lessons(
    lips: Frames, space: LipSpace, copies: int, new_faces: bool, rng: np.random.Generator
) -> tuple[LipLessons, list[Frames]]:
    """From frames on the space's basis. Also gives copies on its axes, the first unchanged."""
    lessons, every = LipLessons(lips, space, rng, new_faces=new_faces), np.arange(len(lips.lengths))
    varied = [lessons.vary(every, rng) for _ in range(1, min(copies, LIP_COPIES))]
    return lessons, [lips.like(lips.data @ space.unmoved), *varied]


def _synchronies(
    pictures: _Pictures, helds: list[np.ndarray]
) -> tuple[list[Synchrony], np.ndarray]:
    """One without each inner fold, then one from all tokens; and each token's own lag."""
    lips, sounds = pictures.intact, pictures.sounds_around[:2]
    everything = np.arange(len(lips))

    def fit(which: np.ndarray) -> Synchrony:
        heard = [scene for copy in sounds for scene in chosen(copy, which)]
        return fit_synchrony(heard, chosen(lips, which) * len(sounds))

    rests = [np.setdiff1d(everything, held) for held in helds]
    fitted = [fit(rest if len(rest) else everything) for rest in [*rests, everything]]
    correlations = np.empty((len(sounds), len(lips), len(LAGS)))
    for synchrony, held in zip(fitted, helds, strict=False):
        for of_copy, copy in zip(correlations, sounds, strict=True):
            of_copy[held] = synchrony.correlations(chosen(copy, held), chosen(lips, held))
    sharpness = fit_sharpness(np.vstack(list(correlations)), lips * len(sounds))
    fitted = [replace(synchrony, sharpness=sharpness) for synchrony in fitted]
    return fitted, LAGS[fitted[-1].likeliest(correlations[0], lips)]


def _tuning(
    fold: InnerFold,
    lengths: np.ndarray,
    labels: np.ndarray,
    sounds: _Sounds | None,
    pictures: _Pictures | None,
) -> tuple[Tuning, Sources]:
    """The fold's scores in every copy of the sound, and with the picture intact, then spoiled."""
    held, copies = fold.held, len(sounds.tuning) if sounds else 1
    shortest = next(iter(fold.streams.values())).models.states.max()
    spectra = Frames.joined([copy.select(held) for copy in sounds.tuning]) if sounds else None

    def sighting(versions: list[list[Timed]]) -> Sighting:
        assert pictures
        lips = [scene for copy in islice(cycle(versions), copies) for scene in chosen(copy, held)]
        heard = [scene for copy in pictures.sounds_around for scene in chosen(copy, held)]
        return sight(lips, np.tile(lengths[held], copies), heard, fold.synchrony)

    intact = sighting([pictures.intact]) if pictures else None
    sources = robust_sources(spectra, intact.lips if intact else None, shortest)
    scores = np.array([stream.score(sources) for stream in fold.streams.values()])
    tuning = Tuning(np.tile(labels[held], copies), scores, None, None)
    if intact and pictures and pictures.spoiled:
        bad = sighting(pictures.spoiled)
        bad_lips = robust_sources(None, bad.lips, shortest)
        seeing = [stream for name, stream in fold.streams.items() if name in SEEING]
        tuning.spoiled_lips = np.array([stream.score(bad_lips) for stream in seeing])
        tuning.signs = np.array([intact.signs, bad.signs])
    return tuning, sources


def _noise_evidence(fold: InnerFold, drowned: list[Frames]) -> Evidence:
    hearing = [stream for name, stream in fold.streams.items() if name not in SEEING]
    spectra = Frames.joined([copy.select(fold.held) for copy in drowned])
    sources = robust_sources(spectra, None, hearing[0].models.states.max())
    return evidence_of(hearing, sources, np.array([stream.score(sources) for stream in hearing]))


def fit_robust(
    scenes: Scenes,
    labels: np.ndarray,
    states: np.ndarray,
    *,
    bank: np.ndarray | None,
    inner: np.ndarray,
    new_voices: bool,
    open_set: bool,
    epochs: int | None,
    seed: int,
) -> RobustTraining:
    """`inner` gives each token's inner fold, for the out-of-sample scores that train the fusion.

    Shifted formants prepare for `new_voices`, but only blur the models of known ones.
    With `open_set`, the model also learns to tell its words from all else. No answer changes.
    """
    lengths, rng = scenes.lengths, np.random.default_rng([seed, 1])  # the sound has its own
    copies = int(np.clip(TRAINING_FRAMES // lengths.sum(), *COPIES))
    everything = np.arange(len(labels))
    helds = [np.flatnonzero(inner == fold) for fold in np.unique(inner)]
    sounds, pictures = None, None
    seen: list[Frames] = []
    lessons: dict[str, Lessons] = {}
    synchronies: Sequence[Synchrony | None] = [None] * (len(helds) + 1)
    if scenes.spectra and bank is not None:
        sounds = _Sounds(scenes.spectra, bank, copies, new_voices, seed)
        spectra = scenes.spectra.stretched(states.max())
        lessons["audio"] = SoundLessons(spectra, bank, new_voices=new_voices)
    if scenes.lips_around:
        pictures, lags = _pictures(scenes, sounds, rng), np.zeros(len(labels))
        if sounds:
            synchronies, lags = _synchronies(pictures, helds)
        lips = project(_lips_at(scenes, lags), lengths.tolist(), repeat(pictures.space.basis))
        lessons["video"], seen = _lip_lessons(
            lips.stretched(states.max()), pictures.space, copies, new_voices, rng
        )

    heard = sounds.training if sounds else []
    trainer = StreamTrainer(heard, seen, lessons, labels, states, epochs=epochs, seed=seed)
    streams = trainer.fit(everything)
    folds, tunings, known, noise = [], [], [], []
    for held, synchrony in zip(helds, synchronies, strict=False):
        # Without its only tokens a word would get vague models, which win in noise.
        scorable = held[np.isin(labels[held], np.delete(labels, held))]
        rest = np.setdiff1d(everything, scorable)
        folds.append(InnerFold(held, trainer.fit(rest) if len(scorable) else streams, synchrony))
        fold = replace(folds[-1], held=scorable if len(scorable) else held)
        tuning, sources = _tuning(fold, lengths, labels, sounds, pictures)
        tunings.append(tuning)
        if open_set:
            known.append(evidence_of(fold.streams.values(), sources, tuning.scores))
        if open_set and sounds:
            noise.append(_noise_evidence(fold, sounds.drowned))

    fusions, gate = fit_fusions(list(streams), tunings)
    familiarities = {}
    if open_set:
        truth = np.concatenate([tuning.labels for tuning in tunings])
        familiarities = _fit_familiarities(
            fusions, list(streams), Evidence.joined(known), truth, noise
        )
    components = pictures.space.axes if pictures else None
    model = Robust(components, streams, fusions, familiarities, synchronies[-1], gate)
    return RobustTraining(model, folds, tunings)
