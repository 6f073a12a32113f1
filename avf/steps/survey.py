"""What only the decoded corpus as a whole shows: its band, and speech that is there twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import Any

from avf.audio.band import Band, kilohertz
from avf.corpus.repeats import ONE_ROW_ADVICE, alike_sketches, shared_words
from avf.corpus.words import Word
from avf.errors import AvfError

SAME_LENGTH = 0.05  # seconds; containers round differently
MOST_NAMED = 3


@dataclass
class Trace:
    """What the survey needs of a usable clip. `words` are on the clock of `recording`."""

    id: str
    file: str
    unit: str
    recording: str | None
    duration: float
    words: list[Word]
    sketch: list[float] | None
    band: Band | None
    kind: str | None  # of sound: see `Speech`

    @classmethod
    def of(
        cls,
        clip: Mapping[str, Any],
        words: Sequence[Word],
        records: Mapping[str, Any],
        *,
        heard: bool,
    ) -> "Trace":
        """`records` are the clip's results from the steps `sound` and `track`.

        Unless the sound is `heard` by a method, its band is of no account.
        """
        sound, origin = records.get("sound", {}), clip["sound_start"]
        if sound and not words:
            start, end = sound["speech"]
            words = [Word("", start, end, {})]
        return cls(
            clip["id"],
            clip["file"],
            clip["unit"],
            clip["recording"],
            clip["duration"],
            [Word(word.text, origin + word.start, origin + word.end, {}) for word in words],
            (sound or records.get("track", {})).get("sketch"),
            Band(*sound["band"]) if sound and heard else None,
            sound.get("kind"),
        )

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> "Trace":
        typed = {
            "words": [Word(*word) for word in stored["words"]],
            "band": stored["band"] and Band(*stored["band"]),
        }
        return cls(**{**stored, **typed})


def common_band(traces: Sequence[Trace], wanted: float | None = None) -> float | None:
    """In Hz: the one `wanted` by the config, or most clips'. None without sound."""
    likely = [trace.band.likely for trace in traces if trace.band]
    return (wanted or median_high(likely)) if likely else None


def odd_clips(traces: Sequence[Trace], band: float | None) -> dict[str, str]:
    """The reason to leave out each clip that lacks what the others have."""
    faults = {}
    tones_are_rare = 2 * sum(trace.kind == "tones" for trace in traces) < len(traces)
    for trace in traces:
        if band and trace.band and trace.band.most < band:
            faults[trace.id] = (
                f"its sound ends at {kilohertz(trace.band.most)}, "
                f"and the corpus's band at {kilohertz(band)}"
            )
        elif trace.kind == "tones" and tones_are_rare:
            faults[trace.id] = "its sound holds a tone and no speech"
    return faults


def mixed_bands(bands: Mapping[str, float], noun: str) -> str:
    """The message for clips or speakers, by name, whose bands differ."""
    parts = []
    for band, count in sorted(Counter(bands.values()).items()):
        examples = [f"'{name}'" for name, own in bands.items() if own == band][:MOST_NAMED]
        parts.append(f"{count:,} at {kilohertz(band)} (such as {', '.join(examples)})")
    return (
        f"the {noun}' sound ends at different frequencies: {' and '.join(parts)}; use one kind, "
        f"or limit all to the narrowest with 'band: {min(bands.values()):g}'"
    )


def band_problems(traces: Sequence[Trace]) -> Iterator[str]:
    """With many clips of each band, either choice would be a guess."""
    band = common_band(traces) or 0
    nearest = {t.id: min(max(band, t.band.least), t.band.most) for t in traces if t.band}
    if 10 * sum(own != band for own in nearest.values()) > len(nearest):
        yield mixed_bands(nearest, "clips")


def repeats(traces: Sequence[Trace]) -> Iterator[str]:
    """Rows of one group stay on one side of every split, so they may repeat each other.

    The quick check has seen to the words whose times the manifest gives.
    """
    sketched = [trace for trace in traces if trace.sketch]
    copies = set()
    for i, j in alike_sketches([trace.sketch or [] for trace in sketched]):
        first, second = sketched[i], sketched[j]
        if first.unit != second.unit and abs(first.duration - second.duration) < SAME_LENGTH:
            copies.add(second.id)
            yield f"{second.id} ({second.file}): the same recording as '{first.id}' ({first.file})"
    units = {trace.id: trace.unit for trace in traces}
    by_recording: dict[str, dict[str, list[Word]]] = defaultdict(dict)
    for trace in traces:
        if trace.recording and trace.id not in copies:
            by_recording[trace.recording][trace.id] = trace.words
    for rows in by_recording.values():
        for first_id, second_id, word in shared_words(rows):
            if units[first_id] != units[second_id]:
                yield (
                    f"{second_id}: the word at {word.start:.1f} s is also in '{first_id}'; "
                    f"{ONE_ROW_ADVICE}"
                )


def survey(traces: Sequence[Trace], band: float | None) -> tuple[float | None, dict[str, str]]:
    """The corpus's band, unless `band` sets it, and the clips to leave out."""
    if problems := [*repeats(traces), *(() if band else band_problems(traces))]:
        raise AvfError(*problems)
    band = common_band(traces, band)
    return band, odd_clips(traces, band)
