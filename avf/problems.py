"""Saying once what holds for many rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

MOST_NAMED = 40
FILE_NAME = re.compile(r"^(the sound of )?.*?\.\w{2,5}(?= (?:is|has|uses|changes) |: )")
QUOTED_OR_NUMBER = re.compile(r"((?<!\w)'.*?'(?!\w)|(?<![\w.])\d+(?:\.\d+)?\b)")


def by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    """The ids for each kind of reason, the most common first.

    Where reasons of a kind differ, in a file, a label or a number, that part is left open.
    """
    kinds: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(dict)
    for name, reason in reasons.items():
        parts = QUOTED_OR_NUMBER.split(FILE_NAME.sub(r"\1the file", reason))
        kinds[tuple(parts[::2])][name] = parts
    found = {}
    for kind in sorted(kinds.values(), key=len, reverse=True):
        first, *others = {reasons[name] for name in kind}
        shared = (
            part[0] if len(set(part)) == 1 else "…" for part in zip(*kind.values(), strict=True)
        )
        found["".join(shared) if others else first] = list(kind)
    return found


def some_of(names: Sequence[str], most: int = MOST_NAMED) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _ranges(lines: Iterable[int]) -> list[str]:
    """Such as 3–101."""
    texts = []
    for _, pairs in groupby(enumerate(sorted(lines)), key=lambda pair: pair[1] - pair[0]):
        first, *others = (line for _, line in pairs)
        texts.append(f"{first}–{others[-1]}" if others else str(first))
    return texts


def _other_places(first: str, others: list[str]) -> str:
    lines = [place.removeprefix(f"{first.rpartition(':')[0]}:") for place in others]
    if ":" in first and all(map(str.isdecimal, lines)):
        return f"{'lines' if len(lines) > 1 else 'line'} {some_of(_ranges(map(int, lines)))}"
    return some_of(others)


def folded(problems: Iterable[str]) -> list[str]:
    """Those that differ only in their place, which stands before the first colon, become one."""
    by_cause = defaultdict(list)
    for problem in dict.fromkeys(problems):
        place, _, cause = problem.partition(": ")
        by_cause[cause or problem].append((place, problem))
    lines = []
    for (place, problem), *others in by_cause.values():
        places = [other for other, _ in others]
        more = f" (the same for {len(places):,} more: {_other_places(place, places)})"
        lines.append(problem + more if places else problem)
    return lines
