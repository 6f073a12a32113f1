"""Reading a config. Every scalar stays text until its setting's type says what it means."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from avf.config import Config
from avf.config_types import Section, cause_of
from avf.errors import AvfError, suggestion
from avf.files import read_text
from avf.studies import STUDIES

MAX_NODES = 100_000
Place = tuple[str | int, ...]


class ConfigFile:
    """A validated config that remembers the line of each key.

    `overrides` are from Snakemake's `--config`, and are merged into the file's sections.
    """

    def __init__(
        self, path: Path, output: Path | None = None, overrides: Mapping[str, Any] | None = None
    ) -> None:
        self.path = path
        self._lines: dict[Place, int] = {(): 1}
        self._overridden: set[Place] = set()
        self._problems: list[str] = []
        try:
            root = yaml.compose(read_text(path), yaml.SafeLoader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or getattr(error, "reason", "")
            raise AvfError(
                f"{path}:{mark.line + 1 if mark else 1}: not valid YAML: {cause}"
            ) from None
        settings = self._plain(root, ()) if root else {}
        if overrides and isinstance(settings, dict):
            self._override(settings, overrides, ())
        try:
            context = {"folder": path.absolute().parent}
            self.config = Config.model_validate(settings, context=context)
        except ValidationError as error:
            self._problems += [self._describe(problem) for problem in error.errors()]
        if self._problems:
            raise AvfError(*self._problems)
        self.config.output = str(Path(output or self.config.output).resolve())

    def where(self, *place: str | int) -> str:
        """The file and line of a key, or of the nearest section that is there."""
        if any(place[: len(key)] == key for key in self._overridden):
            return "--config"
        while place not in self._lines:
            place = place[:-1]
        return f"{self.path}:{self._lines[place]}"

    def _override(self, section: dict[str, Any], changes: Mapping[str, Any], place: Place) -> None:
        for key, value in changes.items():
            if isinstance(value, Mapping) and isinstance(section.get(key), dict):
                self._override(section[key], value, (*place, key))
                continue
            self._overridden.add((*place, key))
            if value in (None, "", "null", "~"):  # as in the file, this stands for the default
                section.pop(key, None)
            else:
                section[key] = value if isinstance(value, dict | list) else str(value)

    def _plain(self, node: yaml.Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self._lines) > MAX_NODES or len(place) > 8:
            raise AvfError(f"{self.path}: too large or too deeply nested to be a config")
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, i)) for i, item in enumerate(node.value)]
        merged: dict[str, Any] = {}
        section: dict[str, Any] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name == "<<" and isinstance(value, yaml.MappingNode):
                merged = self._plain(value, place)
                continue
            if name in section:
                self._problems.append(f"{self.path}:{line}: the key '{name}' is there twice")
            self._lines[(*place, name)] = line
            if not value.tag.endswith(":null") or (name == "name" and value.value):
                section[name] = self._plain(value, (*place, name))
            elif name in ("noises", "snrs"):
                section[name] = []
            elif name in STUDIES:
                section[name] = {}
        return merged | section

    def _describe(self, problem: Any) -> str:
        place = tuple(problem["loc"])
        name = ".".join(part for part in place if isinstance(part, str))
        if problem["type"] == "extra_forbidden":
            cause = f"unknown key; {suggestion(place[-1], _keys_at(place[:-1]))}"
        else:
            cause = cause_of(problem)
        return f"{self.where(*place)}: {name + ': ' if name else ''}{cause}"


def _section_in(annotation: Any) -> type[Section] | None:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)


def _keys_at(place: Place) -> list[str]:
    section: type[Section] = Config
    for part in place:
        if field := section.model_fields.get(str(part)):
            section = _section_in(field.annotation) or section
    return list(section.model_fields)
