"""A manifest row, checked against its files' headers."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from avf.corpus import LONGEST_SIDE
from avf.corpus.alignments import USUAL_TIERS, recording_of, select_words
from avf.corpus.file_cache import FileCache
from avf.corpus.lexicon import unknown_word_advice
from avf.corpus.listings import PictureSpan, SoundSpan
from avf.corpus.manifest import Row
from avf.corpus.sources import MediaInfo
from avf.corpus.tiers import TierNames
from avf.corpus.transcripts import Speller
from avf.corpus.words import MAX_SECONDS, TOLERANCE, Word, composed, without_accents
from avf.errors import AvfError, ClipError
from avf.problems import some_of

MAX_SIDE = 8192
LENGTH_MISMATCH = 0.15  # seconds between separate audio and video
FOREIGN_SHARE, FOREIGN_WORDS = 0.3, 3  # of unknown words, in what is probably another language
LANDMARK_NUMBERS = {"face": 10, "mouth": 4}


@dataclass
class CheckedRow:
    """`start` and `end` are seconds on the recording's clock; `words` count from `start`."""

    row: Row
    start: float
    end: float
    sound: SoundSpan | None = None
    picture: PictureSpan | None = None
    words: list[Word] = field(default_factory=list)
    transcript: list[str] = field(default_factory=list)  # as the aligner gets it
    sentence: list[str] = field(default_factory=list)  # its words, in the study of sentences
    track_ends: dict[str, float] = field(default_factory=dict)  # by modality, from `start`

    @property
    def id(self) -> str:
        return self.row.id

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def modalities(self) -> set[str]:
        """With the names of its stored features."""
        present = {"audio": self.sound, "video": self.picture} | self.row.features
        return {name for name, file in present.items() if file}

    @property
    def recording(self) -> str | None:
        """The same for all rows whose sound is one channel of one content."""
        if not self.sound:
            return None
        return f"{self.sound.file.identity} {self.sound.track} {self.sound.channel}"

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words] or self.transcript

    def is_spelt_in(self, lexicon: Container[str]) -> bool:
        """Whether it has a transcript that can be aligned."""
        return bool(self.transcript) and all(word in lexicon for word in self.transcript)

    def ends_early(self, modality: str) -> bool:
        """Whether the sound or the picture stops before the last word does."""
        spoken_until = self.words[-1].end if self.words else 0
        return self.track_ends.get(modality, math.inf) < spoken_until - LENGTH_MISMATCH


def _mismatch(row: Row, files: FileCache, problem: str) -> AvfError:
    """A length that does not fit is the manifest's mistake, unless a file breaks off."""
    for file in filter(None, (row.video, row.audio)):
        if files.is_damaged(file):
            return ClipError(f"{Path(file).name} is truncated or corrupt")
    return AvfError(problem)


def _require_tracks(row: Row, heard: MediaInfo, seen: MediaInfo) -> None:
    side = max(seen.width, seen.height)
    if (row.audio_track or 0) > heard.audio_tracks:
        raise AvfError(f"audio_track {row.audio_track}, but the file has only {heard.audio_tracks}")
    if row.video and not side:
        raise AvfError(f"{row.video} has no picture; name it in the 'audio' column")
    if row.audio and not heard.rate:
        raise AvfError(f"{row.audio} has no sound")
    if side > MAX_SIDE:
        raise AvfError(f"frames of {side} pixels are over the limit of {MAX_SIDE}")
    if heard.rate and (row.channel or 0) > heard.channels:
        raise AvfError(f"channel {row.channel}, but the sound has only {heard.channels}")


def _landmarks(row: Row, framing: str, side: int) -> list[float] | None:
    """In the pixels of the decoded frames, which are shrunk if they are large."""
    if not row.landmarks or framing not in LANDMARK_NUMBERS:
        return None
    if len(row.landmarks) != (wanted := LANDMARK_NUMBERS[framing]):
        raise AvfError(
            f"framing '{framing}' takes {wanted} numbers as landmarks, x y for each point"
        )
    inside = all(0 <= number <= side for number in row.landmarks)
    if not inside or row.landmarks[2] < row.landmarks[0] + 6:
        raise AvfError("landmarks must be pixels within the picture, each pair from left to right")
    return [min(1, LONGEST_SIDE / side) * number for number in row.landmarks]


def _span(
    row: Row, files: FileCache, heard: MediaInfo, seen: MediaInfo, longest: float
) -> tuple[float, float]:
    if row.audio_offset is None and abs(heard.duration - seen.duration) > LENGTH_MISMATCH:
        lengths = f"the video lasts {seen.duration:.2f} s and the audio {heard.duration:.2f} s"
        raise _mismatch(row, files, f"{lengths}; give audio_offset (0 if they start together)")
    start, end = row.start or 0, row.end or seen.duration
    if start >= seen.duration or end > seen.duration + TOLERANCE:
        raise _mismatch(row, files, f"start or end lies past the recording's {seen.duration:.2f} s")
    if not 0.02 <= end - start <= longest:
        raise AvfError(
            f"the utterance lasts {end - start:g} s, and the limits are 0.02 and {MAX_SECONDS} s; "
            "use start and end to cut long recordings"
        )
    return start, end


def _aligned_words(
    row: Row,
    files: FileCache,
    duration: float,
    known: Container[str],
    odd_words: Sequence[str],
    tiers: TierNames,
) -> list[Word]:
    """On the recording's clock."""
    if not row.alignment:
        return []
    alignment = files.alignment(row.alignment, odd_words, tiers)
    stems = [composed(Path(file).stem) for file in (row.video, row.audio) if file]
    names = [row.id, *stems, row.speaker]
    owners = list(map(recording_of, alignment))
    if owners[0] in known and not set(names) & set(owners):
        raise AvfError(f"{row.alignment}: has words for '{owners[0]}', but not for '{row.id}'")
    start, end = row.start or 0, row.end or math.inf
    words = select_words(row.alignment, alignment, names, start, end, row.channel)
    if words[-1].end > duration + TOLERANCE:
        past = f"'{words[-1].text}' ends at {words[-1].end:g} s, past the recording's end"
        advice = "are the times in the wrong unit, or another clip's?"
        raise _mismatch(row, files, f"{row.alignment}: {past} ({duration:.2f} s); {advice}")
    return words


def check_row(
    row: Row,
    files: FileCache,
    framing: str,
    known: Container[str] = (),
    odd_words: Sequence[str] = (),
    *,
    tiers: TierNames = USUAL_TIERS,
    any_length: bool = False,
) -> CheckedRow:
    """Raises `ClipError` for a clip to leave out, and `AvfError` for a mistake to mend.

    `known` holds the manifest's speakers, ids and file names, to tell another row's alignment by.
    `odd_words` are the vocabulary's words that look like pauses.
    With `any_length`, a row with an alignment and no landmarks may be longer than an utterance.
    """
    for path in filter(None, (row.video, row.audio, row.alignment, *row.features.values())):
        files.source(path)
    heard = files.media(row.sound_file, row.audio_track)
    seen = files.media(row.video) if row.video and row.audio else heard
    _require_tracks(row, heard, seen)
    landmarks = _landmarks(row, framing, max(seen.width, seen.height)) if row.video else None
    longest = math.inf if any_length and row.alignment and not landmarks else MAX_SECONDS
    start, end = _span(row, files, heard, seen, longest)
    checked, offset = CheckedRow(row, start, end), row.audio_offset or 0
    if heard.rate:
        file = files.source(row.sound_file)
        checked.sound = SoundSpan(
            row.id, file, start - offset, end - offset, heard.rate, row.audio_track, row.channel
        )
        checked.track_ends["audio"] = heard.sound_end + offset - start
    if row.video:
        marked_at = max((row.landmark_time or 0) - start, 0)
        file = files.source(row.video)
        checked.picture = PictureSpan(row.id, file, start, end, landmarks, marked_at)
        checked.track_ends["video"] = seen.picture_end - start
    for word in _aligned_words(row, files, seen.duration, known, odd_words, tiers):
        is_heard = (
            offset - TOLERANCE <= word.start and word.end <= offset + heard.duration + TOLERANCE
        )
        if row.audio_offset is not None and not is_heard:
            raise _mismatch(row, files, f"'{word.text}' lies outside the audio file's time")
        checked.words.append(
            word._replace(start=round(word.start - start, 6), end=round(word.end - start, 6))
        )
    return checked


def _is_foreign(words: Sequence[str], lexicon: Container[str]) -> bool:
    unknown = [word for word in words if word not in lexicon]
    in_other_script = not all(without_accents(word).isascii() for word in unknown)
    is_many = len(set(unknown)) >= FOREIGN_WORDS or in_other_script
    return is_many and len(unknown) >= FOREIGN_SHARE * len(words)


def _unknown_words(
    rows: Sequence[CheckedRow], lexicon: Container[str], model: str | None, in_config: bool
) -> list[str]:
    """One problem for each word, but only one for all of another language's."""
    model_option, option = "--model", "--dictionary"
    if in_config:
        model_option, option = "'aligner: {model: FOLDER}'", "'aligner: {dictionary: FILE}'"
    first_use: dict[str, str] = {}
    foreign: dict[str, str] = {}
    all_foreign = _is_foreign([word for row in rows for word in row.transcript], lexicon)
    for row in rows:
        is_foreign = not model and (all_foreign or _is_foreign(row.transcript, lexicon))
        for word in sorted(word for word in row.transcript if word not in lexicon):
            (foreign if is_foreign else first_use).setdefault(word, row.row.where)
    problems = [f"{at}: {unknown_word_advice(word, option)}" for word, at in first_use.items()]
    if foreign:
        examples = some_of([f"'{word}'" for word in foreign], 3)
        problems.append(
            f"{next(iter(foreign.values()))}: the English dictionary lacks {examples}. "
            "For another language, "
            "give the word times in an alignment file (TextGrid or ELAN), or name a pocketsphinx "
            f"model with {model_option}. Pronunciations go in a file named with {option}"
        )
    return problems


def spell_transcripts(
    rows: Sequence[CheckedRow],
    model: str | None,
    dictionary: str | None,
    vocabulary: Sequence[str] = (),
    *,
    in_config: bool = False,
) -> tuple[dict[str, list[str]], list[str]]:
    """Give the rows without word times their `transcript`. Returns the lexicon and problems.

    `model` and `dictionary` are the aligner's, as named on the command line or `in_config`.
    """
    typed = [(each, each.row.transcript) for each in rows if each.row.transcript and not each.words]
    if not typed:
        return {}, []
    speller = Speller([text for _, text in typed], vocabulary, dictionary, english=not model)
    problems: list[str] = []
    for checked, text in typed:
        try:
            checked.transcript = speller.words(text)
            if not checked.sound:
                raise AvfError("a transcript needs sound to be aligned to")
        except AvfError as error:
            problems.append(f"{checked.row.where}: {error}")
    return speller.lexicon, problems + _unknown_words(rows, speller.lexicon, model, in_config)
