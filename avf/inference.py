"""Applying a run's final models to new recordings, with the same code that made their features."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from avf.audio.band import FULL_BAND, kilohertz, limit_band
from avf.audio.endpoints import active_span, muted
from avf.audio.mfcc import log_mel
from avf.corpus.probing import probe
from avf.corpus.words import MAX_SECONDS, TOLERANCE, Word
from avf.errors import AvfError, ClipError
from avf.frames import Frames
from avf.logistic import sigmoid
from avf.model_file import find_model, read_model
from avf.prominence import learned
from avf.prominence.acoustic import acoustic_features
from avf.prominence.functionals import durations
from avf.prominence.visual import visual_features
from avf.rates import FRAME_RATE
from avf.recognition.robust import Robust
from avf.recognition.sources import cut_frames, cut_sound, padded_span
from avf.steps.sound import decode
from avf.steps.usable import fault_of
from avf.video.model_file import fetch_face_model

# A clip's chance of being one word halves at this many times the longest training tokens' length.
TOO_LONG = 1.6
VOICELESS_CHANCE = 0.2  # that a sound with no voice is a word, if the training words had one

__all__ = ["AvfError", "ProminenceDetector", "RatedWord", "Ratings", "Recognition", "Recognizer"]


@dataclass
class Recognition:
    """`probabilities` assume that the clip holds one of the words; `confidence` does not."""

    word: str
    confidence: float
    probabilities: dict[str, float]
    notes: list[str]  # what of the clip could not be used, or speaks against the answer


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


@dataclass
class _Recording:
    duration: float
    sound: dict[str, Any] | None = None  # as the `sound` step makes it
    track: dict[str, np.ndarray] | None = None
    notes: list[str] = field(default_factory=list)


class _Model:
    def __init__(self, results: Path | str, study: str) -> None:
        path = find_model(Path(results), study)
        self._stored, self._face_model = read_model(path), path.with_name("face.onnx")
        self._settings = self._stored["settings"]

    def _track(self, clip: dict[str, Any]) -> dict[str, Any]:
        from avf.steps.track import track  # OpenCV is slow to import, and sound alone needs none

        framing = self._settings["framing"]
        try:
            if framing == "face" and not self._face_model.exists():
                self._face_model = fetch_face_model()
            return next(
                track([clip], framing, str(self._face_model) if framing == "face" else None)
            )[1]
        except AvfError as error:
            return {"fault": str(error)}

    def _open(self, path: Path | str, modalities: set[str]) -> _Recording:
        if not Path(path).is_file():
            raise ClipError(f"no such file: {path}")
        info = probe(str(path))
        if info.duration > MAX_SECONDS:
            raise ClipError(f"{path} is longer than the limit of {MAX_SECONDS} s")
        clip = {"id": "", "file": str(path), "span": [0, info.duration]}
        recording = _Recording(info.duration)
        sound: dict[str, Any] = {"fault": "it has no sound"}
        if info.rate:
            _, sound = next(decode([clip | {"track": None, "channel": None, "rate": info.rate}]))
            recording.sound = None if "fault" in sound else sound
        track: dict[str, Any] = {"fault": "it has no picture"}
        if "video" in modalities and info.width:
            track = self._track(clip | {"landmarks": None, "landmark_time": 0})
            recording.track = None if "fault" in track else track
        records = {"audio": sound, "video": track}
        faults = [records[name]["fault"] for name in sorted(modalities) if "fault" in records[name]]
        if len(faults) == len(modalities):
            raise ClipError(f"{path}: {'; '.join(faults)}")
        recording.notes = [f"{path}: {fault}; the answer rests on the rest" for fault in faults]
        if recording.sound and recording.sound["band"].most < (self._stored["band"] or 0):
            ends = kilohertz(recording.sound["band"].most), kilohertz(self._stored["band"])
            recording.notes.append(f"{path}: its sound ends at {ends[0]}, the model's at {ends[1]}")
        return recording


class Recognizer(_Model):
    """`Recognizer("results").recognize("clip.mp4")`"""

    def __init__(self, results: Path | str) -> None:
        super().__init__(results, "recognition")
        self._model = Robust.restore(self._stored["model"])
        self.vocabulary: list[str] = self._stored["vocabulary"]

    def _word_span(self, recording: _Recording) -> tuple[float, float]:
        if recording.sound:
            return recording.sound["speech"]
        assert recording.track
        times, lips = recording.track["times"], recording.track["lips"].astype(np.float32)
        if (
            recording.duration * FRAME_RATE <= 1.2 * self._settings["longest_token"]
            or len(times) < 3
        ):
            return 0, recording.duration
        movement = np.square(np.diff(lips, axis=0)).mean(axis=(1, 2)) / np.diff(times)
        return active_span((times[1:] + times[:-1]) / 2, movement, recording.duration)

    def _plausibility(self, recording: _Recording, frames: int, *, by_ear: bool) -> float:
        """The chance of being one word, from what can be told without the word models."""
        chance = 1 / (1 + (frames / self._settings["longest_token"] / TOO_LONG) ** 12)
        voiceless = recording.sound is not None and recording.sound["kind"] != "voiced"
        return chance * (
            VOICELESS_CHANCE if by_ear and voiceless and self._settings["voiced"] else 1
        )

    def recognize(self, clip: Path | str) -> Recognition:
        modalities = set(max(self._model.fusions, key=len).split("+"))
        recording = self._open(clip, modalities)
        if recording.sound and self._settings["strips_silence"]:
            (start, end), within = recording.sound["token"], recording.sound["recorded"]
        else:
            (start, end), within = self._word_span(recording), (0, recording.duration)
        span = padded_span(start, end, self._settings["padding"], within)
        spectra = lips = None
        if recording.sound and "audio" in modalities:
            samples = cut_sound(recording.sound["samples"], span)
            spectra = Frames.of([log_mel(samples, self._stored["bank"])])
        if recording.track and self._model.components is not None:
            from avf.recognition.lips import project  # SciPy is slow to import

            cut = cut_frames(recording.track["times"], recording.track["lips"], span)
            lips = project([cut], [span[1]], [self._model.components])
        log_chances, familiarity = self._model.with_familiarity(spectra, lips)
        chances, is_word = np.exp(log_chances[0]), float(familiarity[0])
        is_word *= self._plausibility(recording, span[1], by_ear=lips is None)
        if is_word < 0.5:
            recording.notes.append(f"{clip}: this is probably none of the vocabulary's words")
        probabilities = dict(zip(self.vocabulary, chances.tolist(), strict=True))
        word, confidence = self.vocabulary[chances.argmax()], is_word * float(chances.max())
        return Recognition(word, confidence, probabilities, recording.notes)


def _aligned(
    sound: dict[str, Any] | None, transcript: str, model: str | None, dictionary: str | None
) -> list[Word]:
    from avf.corpus.aligner import Aligner
    from avf.corpus.lexicon import unknown_word_advice
    from avf.corpus.transcripts import Speller

    if sound is None:
        raise ClipError("a transcript needs sound to be aligned to; give an alignment instead")
    speller = Speller([transcript], (), dictionary, english=not model)
    if not (words := speller.words(transcript)):
        raise AvfError("the transcript has no words")
    if unknown := sorted(set(words) - set(speller.lexicon)):
        raise AvfError(*(unknown_word_advice(word, "--dictionary") for word in unknown))
    return Aligner(speller.lexicon, model).align(muted(sound["samples"], sound["tones"]), words)


def _read_words(path: Path, name: str, recording: _Recording) -> list[Word]:
    from avf.corpus.alignments import read_alignment, select_words

    words = select_words(str(path), read_alignment(path), [name], 0, np.inf)
    if words[-1].end > recording.duration + TOLERANCE:
        raise AvfError(
            f"{path}: '{words[-1].text}' ends past the clip's {recording.duration:.2f} s"
        )
    if recording.sound and (fault := fault_of({"sound": recording.sound}, words)):
        raise AvfError(f"{path}: {fault}")
    return words


class ProminenceDetector(_Model):
    """`ProminenceDetector("results").rate("clip.mp4", transcript="Place green in B one.")`"""

    def __init__(self, results: Path | str) -> None:
        super().__init__(results, "prominence")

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
        fusions, settings = self._stored["fusions"], self._settings
        recording = self._open(clip, set(max(fusions, key=len).split("+")))
        if alignment:
            words = _read_words(Path(alignment), Path(clip).stem, recording)
        else:
            options = (str(path) if path else None for path in (model, dictionary))
            words = _aligned(recording.sound, transcript or "", *options)
        spans, used = np.array([(word.start, word.end) for word in words]), []
        cues = {"duration": durations(spans)}
        if recording.sound and "audio" in fusions:
            samples = limit_band(recording.sound["samples"], self._stored["band"] or FULL_BAND)
            cues |= acoustic_features(samples, spans, None, contour=settings["audio_contour"])
            used.append("audio")
        if recording.track:
            sizes = {"dct_size": settings["dct_size"], "contour": settings["video_contour"]}
            cues |= visual_features(recording.track, spans, **sizes)
            used.append("video")
        fusion, keys = fusions["+".join(used)], learned.word_keys([word.text for word in words])
        scores = [
            learned.CueScorer(**self._stored["scorers"][cue])(
                learned.cue_table(cue, cues[cue]), keys
            )
            for cue in fusion["cues"]
        ]
        inputs = learned.beside_others(np.column_stack(scores), np.arange(len(words)))
        chances = sigmoid(learned.Stack(**fusion["stack"])(inputs)).tolist()
        rated = [RatedWord(w.text, w.start, w.end, p) for w, p in zip(words, chances, strict=True)]
        return Ratings(rated, recording.duration, recording.notes)
