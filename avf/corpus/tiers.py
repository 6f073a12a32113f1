"""Which tiers of a TextGrid or an ELAN file hold a speaker's words and their prominence marks."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from avf.corpus.annotations import SINGLE_TIER
from avf.corpus.elan import read_eaf
from avf.corpus.textgrids import Tier, read_textgrid
from avf.corpus.words import Word, composed, is_spoken
from avf.errors import AvfError

READERS = {".textgrid": read_textgrid, ".eaf": read_eaf}
WORD_TIERS = ("words", "word", "ort-mau")  # the last is WebMAUS's
TONE_TIERS = ("tones", "tobi")
TONE = re.compile(r".*\*|[!^]?[HL][-%]|%[HL]")  # an accent, or a phrase's edge
NO_TONE = re.compile(r"\d+|[a-z]{2,}")  # a number or a word
UNMARKED = 3.0  # seconds: words so far outside all of a ToBI tier's labels are not annotated
NEAR = 0.1  # seconds by which an accent's peak may miss its word, in a pause


@dataclass(frozen=True)
class TierNames:
    """The user's names, if the usual ones do not hold. Marks are read only if they are `wanted`."""

    words: str | None = None
    prominence: str | None = None
    marks_wanted: bool = True


@dataclass
class SpeakerTiers:
    words: Tier
    marks: dict[str, Tier]  # by `SINGLE_TIER`, or by that with an annotator's name


def _folded(name: str) -> str:
    return composed(name.strip()).casefold()


def _owner_and_name(tier: Tier, chosen: set[str]) -> tuple[str, str]:
    """Aligners write `anna - words`, and ELAN's users `words@anna`."""
    whole = composed(tier.name)
    if _folded(whole) in chosen:
        return "", _folded(whole)
    owner, _, name = whole.rpartition(" - ")
    if not owner:
        name, _, owner = whole.partition("@")
    return owner, _folded(name)


def _is_tobi(tier: Tier) -> bool:
    return any(TONE.match(interval.text) for interval in tier.intervals)


def _mark_tiers(tiers: dict[str, Tier], names: TierNames) -> dict[str, Tier]:
    prefix, found = _folded(names.prominence or SINGLE_TIER), {}
    if names.prominence and prefix in tiers:
        return {SINGLE_TIER: tiers[prefix]}
    for name, tier in tiers.items():
        if match := re.fullmatch(re.escape(prefix) + r"([-_ @].+)?", name):
            found[SINGLE_TIER + (match[1] or "")] = tier
    tones = [tiers[name] for name in TONE_TIERS if name in tiers and _is_tobi(tiers[name])]
    if tones and not found and not names.prominence:
        return {SINGLE_TIER: tones[0]}
    return found


def _annotators_tiers(
    by_owner: dict[str, dict[str, Tier]], speaker: str, word_name: str
) -> dict[str, Tier]:
    """Such as `prominence@anna`, where anna has no words, by their whole names."""
    return {
        _folded(tier.name): tier
        for owner, owned in by_owner.items()
        if owner != speaker and word_name not in owned
        for tier in owned.values()
    }


def speakers_tiers(path: Path, names: TierNames) -> dict[str, SpeakerTiers]:
    """By speaker, which is "" for tiers that name none."""
    tiers = READERS[path.suffix.lower()](path)
    chosen = {_folded(name) for name in (names.words, names.prominence) if name}
    word_names = [_folded(names.words)] if names.words else WORD_TIERS
    by_owner: dict[str, dict[str, Tier]] = {}
    repeated = []
    for tier in tiers:
        owner, name = _owner_and_name(tier, chosen)
        if name in word_names and tier.has_points:
            continue
        if by_owner.setdefault(owner, {}).setdefault(name, tier) is not tier:
            repeated.append(by_owner[owner][name])
    found = {}
    speakers = [owner for owner, owned in by_owner.items() if owned.keys() & word_names]
    for owner in speakers:
        words = next(by_owner[owner][name] for name in word_names if name in by_owner[owner])
        # With the word tier named in full, its speaker's marks may carry that name too.
        speaker, word_name = _owner_and_name(words, set())
        others = by_owner.get("", {}) | by_owner.get(speaker, {}) | by_owner[owner]
        if len(speakers) == 1:
            others |= _annotators_tiers(by_owner, speaker, word_name)
        found[owner] = SpeakerTiers(words, _mark_tiers(others, names) if names.marks_wanted else {})
    for used in (tier for each in found.values() for tier in (each.words, *each.marks.values())):
        if used in repeated:
            raise AvfError(f"{path}: two tiers are named '{used.name}'")
    if not found:
        present = ", ".join(tier.name for tier in tiers)
        raise AvfError(
            f"{path}: no interval tier '{names.words or 'words'}' among {present}; name the one "
            "with the words by --word-tier or, in a config, by 'tiers: {words: NAME}'"
        )
    return found


def require_times(path: Path, tier: Tier) -> None:
    for start, end, text, _ in tier.intervals:
        if text and math.isnan(start + end):
            raise AvfError(
                f"{path}: '{text}' in tier '{tier.name}' has no times of its own; "
                "in ELAN, give the tier a type with time alignment, and align it"
            )


def _under(words: Sequence[Word], starts: list[float], start: float, end: float) -> list[int]:
    """The indices of the words that a mark belongs to, wherever its edges were put."""
    near = range(max(bisect_right(starts, start) - 1, 0), bisect_right(starts, end))
    return [
        index
        for index in near
        if start <= (words[index].start + words[index].end) / 2 < end
        or words[index].start <= (start + end) / 2 < words[index].end
    ]


def _nearest(words: Sequence[Word], time: float) -> list[int]:
    """The index of the word within `NEAR` of a `time` in a pause, if there is one."""
    gaps = [max(word.start - time, time - word.end) for word in words]
    return [gaps.index(min(gaps))] if gaps and min(gaps) <= NEAR else []


def levels_of(path: Path, name: str, tier: Tier, words: Sequence[Word]) -> Sequence[int | None]:
    """Each word's mark, or None outside the annotated part.

    In ToBI, a label with a star has the highest, and other tones none.
    """
    require_times(path, tier)
    allowed, is_tobi = list("01" if name == SINGLE_TIER else "0123"), _is_tobi(tier)
    levels, starts = [0] * len(words), [word.start for word in words]
    for start, end, text, _ in tier.intervals:
        is_accent = "*" in text
        is_blank = text in ("_", "-", "#") or (not is_spoken(text) and re.search(r"\w|^$", text))
        if not is_accent and text not in allowed:
            if is_blank or (is_tobi and not NO_TONE.fullmatch(text)):
                continue
            raise AvfError(
                f"{path}: tier '{tier.name}' has '{text}' at {start:g} s; "
                f"use 0 to {allowed[-1]}, or ToBI's labels"
            )
        covered = _under(words, starts, start, end)
        if is_accent and not covered:
            covered = _nearest(words, (start + end) / 2)
        if not covered and text != "0":
            raise AvfError(f"{path}: tier '{tier.name}' marks {start:g} s, where there is no word")
        for index in covered:
            levels[index] = max(levels[index], int(allowed[-1] if is_accent else text))
    if not is_tobi:
        return levels
    times = [time for start, end, text, _ in tier.intervals if text for time in (start, end)]
    first, last = min(times) - UNMARKED, max(times) + UNMARKED
    return [
        level if first < word.end and word.start < last else None
        for word, level in zip(words, levels, strict=True)
    ]
