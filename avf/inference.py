"""Applying a run's final models to new recordings, with the same code that made their features."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from avf.audio.endpoints import active_span
from avf.corpus.alignments import read_alignment, select_words
from avf.corpus.decoded import Fault, Span
from avf.corpus.lexicon import unknown_word_advice
from avf.corpus.recording import Recording, open_recording
from avf.corpus.screening import misfit
from avf.corpus.transcripts import Speller
from avf.corpus.words import TOLERANCE, Word
from avf.errors import AvfError, ClipError
from avf.model_file import find_model, read_model
from avf.parts import EXTRACTORS
from avf.prominence.final_model import ProminenceModel
from avf.rates import FRAME_RATE
from avf.recognition.features import padded_span
from avf.recognition.final_model import RecognitionModel
from avf.sentences.topology import STATE_RATE
from avf.video import CropSettings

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


class _FinalModel(Protocol):
    crop: CropSettings
    band: float | None

    @property
    def modalities(self) -> set[str]: ...


def _open(clip: Path | str, model: _FinalModel, folder: Path) -> Recording:
    return open_recording(str(clip), model.modalities, model.crop, folder / "face.onnx", model.band)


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
        recording = _open(clip, self._model, self._path.parent)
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
        recording = _open(clip, self._model, self._path.parent)
        (found,) = self._model([recording.clip], [recording.duration])
        if not np.isfinite(found.score):
            recording.notes.append(f"{clip}: too short for any sentence of the grammar")
        words = [
            TimedWord(word, first / STATE_RATE, min(end / STATE_RATE, recording.duration))
            for word, (first, end) in zip(found.words, found.spans, strict=True)
        ]
        return Transcript(words, recording.duration, recording.notes)


def _aligned_words(
    recording: Recording, transcript: str, model: str | None, dictionary: str | None
) -> list[Word]:
    from avf.corpus.aligner import Aligner  # slow to import, and an alignment file needs none

    if not recording.sound:
        raise ClipError("a transcript needs sound to be aligned to; give an alignment instead")
    speller = Speller([transcript], (), dictionary, english=not model)
    words = speller.words(transcript)
    if unknown := sorted(set(words) - set(speller.lexicon)):
        raise AvfError(*(unknown_word_advice(word, "--dictionary") for word in unknown))
    aligned = Aligner(speller.lexicon, model)(recording.sound, words)
    if isinstance(aligned, Fault):
        raise ClipError(aligned.reason)
    return aligned.words


def _words_from_file(recording: Recording, path: Path, name: str) -> list[Word]:
    words = select_words(str(path), read_alignment(path), [name], 0, np.inf)
    if words[-1].end > recording.duration + TOLERANCE:
        past = f"past the clip's {recording.duration:.2f} s"
        raise AvfError(f"{path}: '{words[-1].text}' ends {past}")
    if recording.sound and (reason := misfit(recording.sound, words)):
        raise AvfError(f"{path}: {reason}")
    return words


class ProminenceDetector:
    """`ProminenceDetector("results").rate("clip.mp4", transcript="Place green in B one.")`"""

    def __init__(self, results: Path | str) -> None:
        self._path = find_model(Path(results), "prominence")
        self._model = read_model(self._path, ProminenceModel)

    def rate(
        self,
        clip: Path | str,
        *,
        transcript: str | None = None,
        alignment: Path | str | None = None,
        model: Path | str | None = None,
        dictionary: Path | str | None = None,
    ) -> Ratings:
        """Give `transcript` or `alignment`. `model` and `dictionary` are the aligner's."""
        if (transcript is None) == (alignment is None):
            raise AvfError("give either a transcript or an alignment")
        recording = _open(clip, self._model, self._path.parent)
        if alignment:
            words = _words_from_file(recording, Path(alignment), Path(clip).stem)
        else:
            options = (str(path) if path else None for path in (model, dictionary))
            words = _aligned_words(recording, transcript or "", *options)
        chances = self._model(recording.clip, words).tolist()
        rated = [
            RatedWord(word.text, word.start, word.end, chance)
            for word, chance in zip(words, chances, strict=True)
        ]
        return Ratings(rated, recording.duration, recording.notes)
