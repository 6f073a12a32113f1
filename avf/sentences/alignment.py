"""Finding the state of each training frame, from word times or from the words alone.

A first guess is refined in turns: Gaussians are fitted to the states' frames, and each utterance
is decoded as its own sentence. This needs no dictionary: a word's length sets its states.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_closing, binary_dilation

from avf.frames import Frames
from avf.rates import STRIDE
from avf.recognition import hmm
from avf.recognition.features import VIDEO_DELTA_REACH, audio_features
from avf.sentences.decoder import Balance, Decoder
from avf.sentences.graphs import one_sentence
from avf.sentences.topology import SILENCE, STATE_RATE, Reference, Topology

# The Gaussians a state in each turn: of finding the words, and then their states.
WORD_TURNS, STATE_TURNS = (1, 1, 1, 1, 1, 2, 2), (1, 2, 3)
STATES = (2, 40)  # of a word
# The first and last words would learn the breath and silence beside them, but for these three.
WORD_FLOOR = 0.05  # of the mean band power: while words are sought, all that is weaker is alike
SILENCE_BONUS = 2.0  # a frame
LEEWAY = 4  # frames by which a word may outgrow its times
SHORTEST_PAUSE = 7  # frames, in the first guess
Spans = Sequence[tuple[int, int]]  # each word's first frame, and the one after its last


@dataclass
class Alignment:
    topology: Topology
    states: Frames  # of each training utterance's 20 ms frames


@dataclass
class Cues:
    """20 ms frames to align by. `activity` is higher in speech than in pauses."""

    for_words: Frames
    for_states: Frames
    activity: Frames

    @classmethod
    def heard(cls, spectra: Frames) -> "Cues":
        floored = spectra.like(np.log(np.exp(spectra.data) + WORD_FLOOR))
        coarse, fine = (
            audio_features(each, energy=True).every(STRIDE) for each in (floored, spectra)
        )
        return cls(coarse, fine, coarse.like(coarse.data[:, 0]))

    @classmethod
    def seen(cls, lips: Frames) -> "Cues":
        speed = np.square(lips.deltas(VIDEO_DELTA_REACH).data).sum(axis=1, keepdims=True)
        activity = lips.like(np.log(lips.like(speed).smoothed(10).data[:, 0] + 1e-6))
        features = lips.with_deltas(VIDEO_DELTA_REACH).every(STRIDE)
        return cls(features, features, activity.every(STRIDE))


def state_runs(states: Frames) -> tuple[np.ndarray, np.ndarray]:
    """The state and the length of each stay in one."""
    starts = np.flatnonzero((np.diff(states.data, prepend=-1) != 0) | (states.positions() == 0))
    return states.data[starts], np.diff(starts, append=len(states.data))


def _guessed_spans(words: Sequence[str], activity: np.ndarray) -> Spans:
    """The words share the active frames, a longer spelling getting somewhat more."""
    low, high = np.percentile(activity, [5, 95])
    is_active = activity >= low + (high - low) / 3
    active = np.flatnonzero(is_active | binary_closing(is_active, np.ones(SHORTEST_PAUSE)))
    shares = np.cumsum([0, *(2 + len(word) for word in words)])
    edges = shares * len(active) // shares[-1]
    return list(zip(active[edges[:-1]], active[np.maximum(edges[1:] - 1, 0)] + 1, strict=True))


def _first_spans(reference: Reference, activity: np.ndarray) -> Spans:
    if not reference.times:
        return _guessed_spans(reference.words, activity)
    frames = np.round(np.array(reference.times) * STATE_RATE).astype(int)
    return frames.clip(0, len(activity)).tolist()


def _even_alignment(
    sentences: Sequence[list[str]], spans: Sequence[Spans], lengths: np.ndarray, state_length: float
) -> Alignment:
    """Each word's frames go to its states in equal shares."""
    durations = defaultdict(list)
    for words, its_spans in zip(sentences, spans, strict=True):
        for word, (start, end) in zip(words, its_spans, strict=True):
            durations[word].append((end - start) / STATE_RATE)
    vocabulary = sorted(durations)
    counts = np.round([np.median(durations[word]) / state_length for word in vocabulary])
    counts = np.r_[1, counts.clip(*STATES)].astype(int)
    topology = Topology([SILENCE, *vocabulary], counts, np.full(counts.sum(), 0.5))
    states = [np.zeros(length, int) for length in lengths]
    for path, words, its_spans in zip(states, sentences, spans, strict=True):
        for word, (start, end) in zip(words, its_spans, strict=True):
            chain, frames = topology.states_of(word), max(end - start, 1)
            path[start:end] = chain[((np.arange(frames) + 0.5) * len(chain) / frames).astype(int)]
    return Alignment(topology, Frames.of(states))


def _refined(
    alignment: Alignment,
    features: Frames,
    sentences: Sequence[list[str]],
    turns: Sequence[int],
    *,
    keeps_pauses: bool,
) -> tuple[Alignment, list[Spans]]:
    """An utterance that is too short for its words keeps its states, and gets no spans."""
    topology, paths = alignment.topology, alignment.states.split()
    data = (features.data - features.data.mean(axis=0)) / (features.data.std(axis=0) + 1e-6)
    bonuses = [np.full(len(path), SILENCE_BONUS) for path in paths]
    for bonus, path in zip(bonuses, paths if keeps_pauses else [], strict=False):
        bonus[~binary_dilation(path > 0, iterations=LEEWAY)] = 100
    parts = [topology.of_words(words) for words in sentences]
    decoders = [
        Decoder(one_sentence(words), part, Balance())
        for words, (part, _) in zip(sentences, parts, strict=True)
    ]
    spans: list[Spans] = [[] for _ in paths]
    for mixtures in turns:
        labels, lengths = state_runs(Frames.of(paths))
        trainer = hmm.Trainer(Frames(data, lengths), labels, np.ones(len(topology.stay), int))
        models = trainer.fit(mixtures=mixtures, iterations=min(mixtures - 1, 1))
        for number, frames in enumerate(features.like(data).split()):
            _, states = parts[number]
            scores = hmm.emissions(models.single_states(states), frames)
            scores[:, 0] += bonuses[number]
            (found,) = decoders[number](Frames.of([scores]))
            if found.words:
                paths[number], spans[number] = states[found.states], found.spans
    return Alignment(topology, Frames.of(paths)), spans


def _with_durations(alignment: Alignment) -> Alignment:
    states, size = alignment.states, len(alignment.topology.stay)
    stays = np.bincount(state_runs(states)[0], minlength=size)
    stay = 1 - (stays + 1) / (np.bincount(states.data, minlength=size) + 2)
    return Alignment(replace(alignment.topology, stay=stay.clip(0.1, 0.95)), states)


def align(cues: Cues, references: Sequence[Reference], state_length: float) -> Alignment:
    """A word gets a state for each `state_length` seconds that it typically lasts."""
    sentences, lengths = [reference.words for reference in references], cues.activity.lengths
    spans = list(map(_first_spans, references, cues.activity.split()))
    if not all(reference.times for reference in references):
        guess = _even_alignment(sentences, spans, lengths, state_length)
        _, found = _refined(guess, cues.for_words, sentences, WORD_TURNS, keeps_pauses=False)
        for number, reference in enumerate(references):
            if found[number] and not reference.times:
                spans[number] = found[number]
    guess = _even_alignment(sentences, spans, lengths, state_length)
    alignment, _ = _refined(guess, cues.for_states, sentences, STATE_TURNS, keeps_pauses=True)
    return _with_durations(alignment)
