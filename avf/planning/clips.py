"""A manifest row checked against its files' headers, and what the media steps need of it."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from avf.corpus import LONGEST_SIDE
from avf.corpus.alignments import recording_of, select_words
from avf.corpus.manifest import Row
from avf.corpus.repeats import ONE_ROW_ADVICE, shared_words
from avf.corpus.words import MAX_SECONDS, TOLERANCE, Word, composed
from avf.errors import AvfError, ClipError
from avf.planning.facts import Facts
from avf.planning.jobs import Source

MAX_SIDE = 8192
LENGTH_MISMATCH = 0.15  # seconds between separate audio and video


@dataclass
class Clip:
    """`start` and `end` are on the recording's clock; `words` count from `start`."""

    row: Row
    start: float
    end: float
    sound: Source | None
    video: Source | None
    rate: int
    shrink: float
    words: list[Word] | None = None
    transcript: list[str] | None = None  # as the aligner gets it
    ends: dict[str, float] = field(default_factory=dict)  # of each modality's track, from `start`

    @property
    def modalities(self) -> set[str]:
        present = {"audio": self.sound, "video": self.video} | self.row.features
        return {name for name, file in present.items() if file}

    @property
    def recording(self) -> str | None:
        """The same for all clips whose sound is one channel of one content."""
        if not self.sound:
            return None
        return f"{self.sound.digest} {self.row.audio_track} {self.row.channel}"

    @property
    def sources(self) -> tuple[object, ...]:
        return self.recording, self.video and self.video.digest, self.row.features

    @property
    def sound_start(self) -> float:
        """On the clock of the file with the sound."""
        return self.start - (self.row.audio_offset or 0)

    def ends_early(self, modality: str) -> bool:
        """Whether the sound or the picture stops before the last word does."""
        spoken_until = self.words[-1].end if self.words else 0
        return self.ends.get(modality, math.inf) < spoken_until - LENGTH_MISMATCH

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words] if self.words else self.transcript or []

    def for_sound(self) -> dict[str, Any]:
        return {
            "id": self.row.id,
            "file": self.sound,
            "track": self.row.audio_track,
            "channel": self.row.channel,
            "rate": self.rate,
            "span": [self.sound_start, self.end - (self.row.audio_offset or 0)],
        }

    def for_track(self) -> dict[str, Any]:
        row = self.row
        return {
            "id": row.id,
            "file": self.video,
            "span": [self.start, self.end],
            "landmarks": row.landmarks and [self.shrink * x for x in row.landmarks],
            "landmark_time": max((row.landmark_time or 0) - self.start, 0),
        }

    def for_study(self, **more: Any) -> dict[str, Any]:
        words = [[*word[:3], {}] for word in self.words or ()]
        duration = self.end - self.start
        return {
            "id": self.row.id,
            "start": self.start,
            "duration": duration,
            "words": words,
            "file": Path(self.row.sound_file).name,
            "recording": self.recording,
            "sound_start": self.sound_start,
            **more,
        }


def _mismatch(facts: Facts, files: Sequence[str | None], problem: str) -> AvfError:
    """A length that does not fit is the manifest's mistake, unless a file breaks off."""
    for file in filter(None, files):
        if facts.get("damaged", file):
            return ClipError(f"{Path(file).name} is truncated or corrupt")
    return AvfError(problem)


def _require_landmarks(row: Row, framing: str, side: int) -> None:
    wanted = {"face": 10, "mouth": 4, "cropped": 0}[framing]
    if row.video and row.landmarks and wanted:
        if len(row.landmarks) != wanted:
            raise AvfError(
                f"framing '{framing}' takes {wanted} numbers as landmarks, x y for each point"
            )
        if (
            not all(0 <= x <= side for x in row.landmarks)
            or row.landmarks[2] < row.landmarks[0] + 6
        ):
            raise AvfError(
                "landmarks must be pixels within the picture, each pair from left to right"
            )


def inspect_row(
    row: Row, facts: Facts, framing: str, known: Container[str] = (), odd_words: Sequence[str] = ()
) -> Clip:
    """Raises `ClipError` for a clip to leave out, and `AvfError` for a mistake to mend.

    `known` holds the manifest's speakers, ids and file names, to tell another row's alignment by.
    `odd_words` are the vocabulary's words that look like pauses.
    """
    for path in filter(None, (row.video, row.audio, row.alignment, *row.features.values())):
        facts.source(path)
    heard = facts.get("media", row.sound_file, row.audio_track)
    if (row.audio_track or 0) > (tracks := heard["audio_tracks"]):
        raise AvfError(f"audio_track {row.audio_track}, but the file has only {tracks}")
    seen = facts.get("media", row.video, None) if row.video and row.audio else heard
    side, duration = max(seen["width"], seen["height"]), seen["duration"]
    if row.video and not side:
        raise AvfError(f"{row.video} has no picture; name it in the 'audio' column")
    if row.audio and not heard["rate"]:
        raise AvfError(f"{row.audio} has no sound")
    if side > MAX_SIDE:
        raise AvfError(f"frames of {side} pixels are over the limit of {MAX_SIDE}")
    if heard["rate"] and (row.channel or 0) > heard["channels"]:
        raise AvfError(f"channel {row.channel}, but the sound has only {heard['channels']}")
    _require_landmarks(row, framing, side)
    media = (row.video, row.audio)
    if row.audio_offset is None and abs(heard["duration"] - duration) > LENGTH_MISMATCH:
        lengths = f"the video lasts {duration:.2f} s and the audio {heard['duration']:.2f} s"
        raise _mismatch(facts, media, f"{lengths}; give audio_offset (0 if they start together)")
    start, end = row.start or 0, row.end or duration
    if start >= duration or end > duration + TOLERANCE:
        raise _mismatch(facts, media, f"start or end lies past the recording's {duration:.2f} s")
    if not 0.02 <= end - start <= MAX_SECONDS:
        limits = (
            f"the limits are 0.02 and {MAX_SECONDS} s; use start and end to cut long recordings"
        )
        raise AvfError(f"the utterance lasts {end - start:g} s, and {limits}")
    sound = facts.source(row.sound_file) if heard["rate"] else None
    video = facts.source(row.video) if row.video else None
    clip = Clip(row, start, end, sound, video, heard["rate"], min(1, LONGEST_SIDE / max(side, 1)))
    clip.ends = {
        "audio": heard["sound_end"] - clip.sound_start,
        "video": seen["picture_end"] - start,
    }
    if row.alignment:
        alignment = facts.get("alignment", row.alignment, *odd_words)
        names = [row.id, *(composed(Path(file).stem) for file in media if file), row.speaker]
        owners = list(map(recording_of, alignment))
        if owners[0] in known and not set(names) & set(owners):
            raise AvfError(f"{row.alignment}: has words for '{owners[0]}', but not for '{row.id}'")
        words = select_words(
            row.alignment, alignment, names, start, row.end or math.inf, row.channel
        )
        if words[-1].end > duration + TOLERANCE:
            past = f"'{words[-1].text}' ends at {words[-1].end:g} s, past the recording's end"
            advice = f"({duration:.2f} s); are the times in the wrong unit, or another clip's?"
            raise _mismatch(facts, media, f"{row.alignment}: {past} {advice}")
        clip.words = [
            w._replace(start=round(w.start - start, 6), end=round(w.end - start, 6)) for w in words
        ]
    if row.audio_offset is not None:
        first, last = row.audio_offset - start, row.audio_offset + heard["duration"] - start
        for word in clip.words or ():
            if word.start < first - TOLERANCE or word.end > last + TOLERANCE:
                raise _mismatch(facts, media, f"'{word.text}' lies outside the audio file's time")
    return clip


def _by_content(clips: Sequence[Clip]) -> Iterator[list[tuple[float, Clip]]]:
    """The clips of each recording, with their starts on its clock, in order of time."""
    by_content: dict[object, list[tuple[float, Clip]]] = defaultdict(list)
    for clip in clips:
        row = clip.row
        if clip.sound:
            by_content[clip.recording].append((clip.sound_start, clip))
        if clip.video and (row.audio or not clip.sound):
            # Two speakers may share a picture, each with a microphone or with landmarks.
            whose = (row.speaker if row.audio else "", str(row.landmarks))
            by_content[clip.video.digest, whose].append((clip.start, clip))
    for own in by_content.values():
        if len(own) > 1:
            yield sorted(own, key=lambda pair: pair[0])


def _in_one_group(first: Clip, second: Clip) -> bool:
    return first.row.group is not None and first.row.group == second.row.group


def repeated_speech(clips: Sequence[Clip]) -> tuple[list[str], dict[str, str]]:
    """Problems for speech that would sit on both sides of a split, and rows to leave out.

    A group stays on one side, so there a row is left out only if it would count a word twice.
    """
    problems: dict[str, str] = {}
    left_out: dict[str, str] = {}
    for own in _by_content(clips):
        for (first_start, first), (second_start, second) in pairwise(own):
            lengths = first.end - first.start, second.end - second.start
            overlap = min(first_start + lengths[0] - second_start, lengths[1])
            if overlap > min(lengths) / 2 and not _in_one_group(first, second):
                problems[second.row.where] = (
                    f"the same recording as '{first.row.id}' ({first.row.where})"
                )
        by_id = {clip.row.id: clip for _, clip in own}
        spoken = {
            clip.row.id: [
                Word(w.text, start + w.start, start + w.end, {}) for w in clip.words or ()
            ]
            for start, clip in own
        }
        for first_id, second_id, word in shared_words(spoken):
            first, second = by_id[first_id], by_id[second_id]
            shared = f"'{word.text}' at {word.start:.1f} s is also in '{first_id}'"
            if not _in_one_group(first, second):
                problems.setdefault(
                    second.row.where, f"{shared} ({first.row.where}); {ONE_ROW_ADVICE}"
                )
            elif first.sources == second.sources and first_id not in left_out:
                left_out[second_id] = shared
    return [f"{where}: {problem}" for where, problem in problems.items()], left_out


def misfiled_alignments(rows: Sequence[Row]) -> Iterator[tuple[str, bool]]:
    """Alignments that seem to be another row's, each with whether that is certain."""
    speakers = {row.speaker for row in rows}
    owners = {Path(file).stem: row for row in rows for file in (row.video, row.audio) if file}
    borrowed = defaultdict(list)
    for row in rows:
        path = Path(row.alignment or "")
        if not row.alignment or path.suffix.lower() == ".ctm":
            continue
        media = [Path(file) for file in (row.video, row.audio) if file]
        if path.stem in owners and path.stem not in [file.stem for file in media]:
            other = f"'{owners[path.stem].id}', speaker {owners[path.stem].speaker}"
            yield f"{row.where}: the alignment {path.name} is named after {other}", True
        elif path.parent.name in speakers - {row.speaker, *(file.parent.name for file in media)}:
            borrowed[row.speaker, path.parent].append((row.where, path.name))
    for (speaker, folder), own in borrowed.items():
        # Some corpora misname their folders. Then the speaker's own folder lacks these files.
        certain = all((folder.parent / speaker / name).exists() for _, name in own)
        filed = (
            f"{len(own)} of speaker {speaker}'s alignments are filed under speaker {folder.name}"
        )
        yield f"{own[0][0]}: {filed}", certain
