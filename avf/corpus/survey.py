"""What only the decoded corpus as a whole shows: its band, and speech that is there twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high

from avf.audio.band import kilohertz
from avf.corpus.repeats import ONE_ROW_ADVICE, alike_sketches, shared_words, shifted
from avf.corpus.screening import Usable
from avf.corpus.words import Word
from avf.errors import AvfError

SAME_LENGTH = 0.05  # seconds; containers round differently
MOST_NAMED = 3


@dataclass
class Survey:
    band: float | None  # in Hz, if a method hears the sound
    excluded: dict[str, str]  # the reason for each id
    voiced: bool  # whether most utterances are


def common_band(clips: Sequence[Usable], wanted: float | None = None) -> float | None:
    """In Hz: the one `wanted` by the config, or most clips'. None without sound."""
    likely = [clip.band.likely for clip in clips if clip.band]
    if not likely:
        return None
    return wanted or median_high(likely)


def odd_clips(clips: Sequence[Usable], band: float | None) -> dict[str, str]:
    """The reason to leave out each clip that lacks what the others have."""
    faults = {}
    tones_are_rare = 2 * sum(clip.kind == "tones" for clip in clips) < len(clips)
    for clip in clips:
        if band and clip.band and clip.band.most < band:
            faults[clip.utterance.id] = (
                f"its sound ends at {kilohertz(clip.band.most)}, "
                f"and the corpus's band at {kilohertz(band)}"
            )
        elif clip.kind == "tones" and tones_are_rare:
            faults[clip.utterance.id] = "its sound holds a tone and no speech"
    return faults


def mixed_bands(bands: Mapping[str, float], noun: str) -> str:
    """The message for clips or speakers, by name, whose bands differ."""
    parts = []
    for band, count in sorted(Counter(bands.values()).items()):
        examples = [f"'{name}'" for name in bands if bands[name] == band][:MOST_NAMED]
        parts.append(f"{count:,} at {kilohertz(band)} (such as {', '.join(examples)})")
    return (
        f"the {noun}' sound ends at different frequencies: {' and '.join(parts)}; use one kind, "
        f"or limit all to the narrowest with 'band: {min(bands.values()):g}'"
    )


def _band_problems(clips: Sequence[Usable]) -> Iterator[str]:
    """With many clips of each band, either choice would be a guess."""
    common = common_band(clips) or 0
    nearest = {
        clip.utterance.id: min(max(common, clip.band.least), clip.band.most)
        for clip in clips
        if clip.band
    }
    if 10 * sum(band != common for band in nearest.values()) > len(nearest):
        yield mixed_bands(nearest, "clips")


def _repeats(clips: Sequence[Usable]) -> Iterator[str]:
    """Rows of one unit stay on one side of every split, so they may repeat each other."""
    sketched = [clip for clip in clips if clip.sketch]
    copies = set()
    for i, j in alike_sketches([clip.sketch or [] for clip in sketched]):
        first, second = sketched[i].utterance, sketched[j].utterance
        if first.unit != second.unit and abs(first.duration - second.duration) < SAME_LENGTH:
            copies.add(second.id)
            yield (
                f"{second.id} ({second.file_name}): the same recording as "
                f"'{first.id}' ({first.file_name})"
            )
    units = {clip.utterance.id: clip.utterance.unit for clip in clips}
    by_recording: dict[str, dict[str, list[Word]]] = defaultdict(dict)
    for clip in clips:
        row = clip.utterance
        if row.recording and row.id not in copies and (clip.speech or clip.words[0].text):
            words = [Word("", *clip.speech, {})] if clip.speech else clip.words
            by_recording[row.recording][row.id] = shifted(words, row.sound_start)
    for rows in by_recording.values():
        for first_id, second_id, word in shared_words(rows):
            if units[first_id] != units[second_id]:
                yield (
                    f"{second_id}: the word at {word.start:.1f} s is also in '{first_id}'; "
                    f"{ONE_ROW_ADVICE}"
                )


def take_survey(clips: Sequence[Usable], faults: Mapping[str, str], band: float | None) -> Survey:
    """`faults` are those known so far, and `band` is the config's, if it has one."""
    problems = list(_repeats(clips))
    if not band:
        problems += _band_problems(clips)
    if problems:
        raise AvfError(*problems)
    band = common_band(clips, band)
    voiced = 2 * sum(clip.kind == "voiced" for clip in clips) > len(clips)
    return Survey(band, {**faults, **odd_clips(clips, band)}, voiced)
