"""A study's methods and jobs under the values of its `sweep`.

A variant is the swept values that a job depends on, as its path has them: `+mixtures=5`. It leaves
out those that equal the config's own. So all jobs that a setting does not affect are shared, and a
sweep finds the work of a run without it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from avf.config import StudySettings
from avf.config_types import number_text
from avf.files import names_in_paths


@dataclass
class Entry:
    """A method as the tables list it."""

    name: str  # such as `li[mixtures=5]`
    method: str
    values: dict[str, str]  # of the swept settings that affect it
    variant: str
    conditions: int  # it is tested in the study's first so many


def plainest(entries: Iterable[Entry]) -> Entry:
    """The first of those that have the most of the config's own values."""
    return min(entries, key=lambda entry: entry.variant.count("+"))


def first_of(methods: Sequence[str], entries: Sequence[Entry]) -> str | None:
    """The name of the first of `methods` that is there, at its plainest."""
    for method in methods:
        if present := [entry for entry in entries if entry.method == method]:
            return plainest(present).name
    return None


def _shown(values: list[object]) -> list[str]:
    """Files go by their names, if those differ."""

    def text(value: object) -> str:
        if value is None:
            return "default"
        if isinstance(value, list):
            return "/".join(map(text, value))
        return number_text(value) if isinstance(value, int | float) else str(value)

    texts = list(map(text, values))
    short = [Path(each).name if each.startswith("/") else each for each in texts]
    return short if len(set(short)) == len(short) else texts


class Sweep:
    def __init__(self, settings: StudySettings) -> None:
        self._settings = settings
        self._parts: dict[str, dict[str, str]] = {}  # of a variant, by setting and shown value
        self._values: dict[str, tuple[str, object]] = {}  # by part
        for key, values in settings.sweep.items():
            shown, self._parts[key] = _shown(values), {}
            for text, in_path, value in zip(shown, names_in_paths(shown), values, strict=True):
                part = "" if value == settings.value_of(key) else f"+{key}={in_path}"
                self._parts[key][text] = part
                self._values[part] = key, value
        self.settings = cache(self._settings_of)

    def _members(self, variant: str) -> list[str]:
        return [f"+{part}" for part in variant.split("+")[1:]]

    def _settings_of(self, variant: str) -> StudySettings:
        if not variant:
            return self._settings
        return self._settings.changed(dict(self._values[part] for part in self._members(variant)))

    def parts(self) -> list[str]:
        """All that a variant may be made of."""
        return [part for part in self._values if part]

    def narrowed(self, variant: str, keys: Collection[str]) -> str:
        """The variant of a job that depends on the settings `keys` alone."""
        keys = self._settings.with_implied(keys)
        return "".join(part for part in self._members(variant) if self._values[part][0] in keys)

    def name(self, plain: str, values: Mapping[str, str], keys: Collection[str]) -> str:
        """Of a method or stream that depends on the settings `keys`, such as `li[mixtures=5]`."""
        keys = self._settings.with_implied(keys)
        said = ",".join(f"{key}={text}" for key, text in values.items() if key in keys)
        return f"{plain}[{said}]" if said else plain

    def entries(self, method: str, keys: Collection[str], conditions: int) -> Iterator[Entry]:
        """One for each combination of values, of those of the settings `keys` that are swept."""
        swept = [key for key in self._parts if key in self._settings.with_implied(keys)]
        for texts in product(*(self._parts[key] for key in swept)):
            values = dict(zip(swept, texts, strict=True))
            variant = "".join(self._parts[key][text] for key, text in values.items())
            yield Entry(self.name(method, values, keys), method, values, variant, conditions)
