"""Applying a run's final models to new recordings, with the same code that made their features."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avf.audio.endpoints import active_span
from avf.corpus.decoded import Fault, Span
from avf.corpus.recording import Recording, open_recording
from avf.corpus.word_analysis import WordOptions, rows_with_words
from avf.errors import AvfError, ClipError
from avf.model_file import find_model, read_model
from avf.parts import EXTRACTORS
from avf.prominence.rater import ClipFinder, Rater
from avf.rates import FRAME_RATE
from avf.recognition.features import padded_span
from avf.recognition.final_model import RecognitionModel
from avf.sentences.topology import STATE_RATE

# A clip's chance of being one word halves at this many times the longest training tokens' length.
TOO_LONG = 1.6
VOICELESS_CHANCE = 0.2  # that a sound with no voice is a word, if the training words had one

__all__ = [
    "AvfError",
    "ProminenceDetector",
    "RatedWord",
    "Ratings",
    "Recognition",
    "Recognizer",
    "TimedWord",
    "Transcriber",
    "Transcript",
]


@dataclass
class Recognition:
    """`probabilities` assume that the clip holds one of the words; `confidence` does not."""

    word: str
    confidence: float
    probabilities: dict[str, float]
    notes: list[str]  # what of the clip could not be used, or speaks against the answer


class TimedWord(NamedTuple):
    word: str
    start: float
    end: float


@dataclass
class Transcript:
    words: list[TimedWord]
    duration: float
    notes: list[str]  # what of the clip could not be used

    @property
    def text(self) -> str:
        return " ".join(word.word for word in self.words)


class RatedWord(NamedTuple):
    word: str
    start: float
    end: float
    probability: float


@dataclass
class Ratings:
    words: list[RatedWord]
    duration: float
    notes: list[str]
    prominent: list[bool]  # for each word


class Recognizer:
    """`Recognizer("results").recognize("clip.mp4")`"""

    def __init__(self, results: Path | str) -> None:
        self._path = find_model(Path(results), "recognition")
        self._model = read_model(self._path, RecognitionModel)
        self.vocabulary: list[str] = self._model.vocabulary

    def _find_word(self, recording: Recording) -> tuple[Span, Span]:
        """In seconds: the word, and how far its padding may reach."""
        settings, whole = self._model.settings, (0, recording.duration)
        if (sound := recording.sound) and settings.strips_silence:
            return sound.token, sound.recorded
        if sound:
            return sound.speech, whole
        times, lips = EXTRACTORS["lips"](recording.clip)
        is_tight = recording.duration * FRAME_RATE <= 1.2 * settings.longest_token
        if is_tight or len(times) < 3:
            return whole, whole
        change = np.square(np.diff(lips.astype(np.float32), axis=0)).mean(axis=(1, 2))
        between_frames = (times[1:] + times[:-1]) / 2
        return active_span(between_frames, change / np.diff(times), recording.duration), whole

    def _plausibility(self, recording: Recording, frames: int) -> float:
        """The chance of being one word, from what can be told without the word models."""
        settings = self._model.settings
        chance = 1 / (1 + (frames / settings.longest_token / TOO_LONG) ** 12)
        voiceless = recording.sound and recording.sound.kind != "voiced"
        if voiceless and settings.voiced and recording.clip.times is None:
            chance *= VOICELESS_CHANCE
        return chance

    def recognize(self, clip: Path | str) -> Recognition:
        recording = open_recording(str(clip), self._model, self._path.with_name("face.onnx"))
        spoken, within = self._find_word(recording)
        span = padded_span(spoken, self._model.settings.padding, within)
        chances, is_word = self._model(recording.clip, span)
        is_word *= self._plausibility(recording, span[1])
        if is_word < 0.5:
            recording.notes.append(f"{clip}: this is probably none of the vocabulary's words")
        probabilities = dict(zip(self.vocabulary, chances.tolist(), strict=True))
        word, confidence = self.vocabulary[chances.argmax()], is_word * float(chances.max())
        return Recognition(word, confidence, probabilities, recording.notes)


class Transcriber:
    """`Transcriber("results").transcribe("clip.mp4").text`"""

    def __init__(self, results: Path | str) -> None:
        from avf.sentences.final_model import SentenceModel  # numba is slow to import

        self._path = find_model(Path(results), "sentences")
        self._model = read_model(self._path, SentenceModel)
        self.vocabulary: list[str] = self._model.graph.words

    def transcribe(self, clip: Path | str) -> Transcript:
        recording = open_recording(str(clip), self._model, self._path.with_name("face.onnx"))
        (found,) = self._model([recording.clip], [recording.duration])
        if not np.isfinite(found.score):
            recording.notes.append(f"{clip}: too short for any sentence of the grammar")
        words = [
            TimedWord(word, first / STATE_RATE, min(end / STATE_RATE, recording.duration))
            for word, (first, end) in zip(found.words, found.spans, strict=True)
        ]
        return Transcript(words, recording.duration, recording.notes)


class ProminenceDetector:
    """`ProminenceDetector("results").rate("clip.mp4", transcript="Place green in B one.")`"""

    def __init__(self, results: Path | str) -> None:
        self._rater = Rater(Path(results))

    def rate(
        self,
        clip: Path | str,
        *,
        transcript: str | None = None,
        alignment: Path | str | None = None,
        word_tier: str | None = None,
        model: Path | str | None = None,
        dictionary: Path | str | None = None,
    ) -> Ratings:
        """Without `transcript` or `alignment`, the words are in a file beside the clip.

        `model` and `dictionary` are the aligner's.
        """
        model, dictionary = (str(path) if path else None for path in (model, dictionary))
        options = WordOptions(word_tier, model, dictionary)
        row = ClipFinder()(Path(clip), transcript, alignment)
        checked, lexicon, problems = rows_with_words([row], self._rater.crop.framing, options)
        if problems:
            raise AvfError(*problems)
        (rated,) = self._rater.rate(checked, lexicon, options)
        if isinstance(rated, Fault):
            raise ClipError(rated.reason)
        chances, decisions = rated.values.T
        words = [
            RatedWord(word.text, word.start, word.end, chance)
            for word, chance in zip(rated.words, chances.tolist(), strict=True)
        ]
        return Ratings(words, rated.row.duration, rated.notes, (decisions == 1).tolist())
