"""Reading a config. Every scalar stays text until its setting's type says what it means."""

from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from avf.config import Config, Section
from avf.errors import AvfError, suggestion
from avf.files import read_text

MAX_NODES = 100_000
Place = tuple[str | int, ...]


class ConfigFile:
    """A validated config that remembers the line of each key."""

    def __init__(self, path: Path, output: Path | None = None) -> None:
        self.path = path
        self._lines: dict[Place, int] = {(): 1}
        self._problems: list[str] = []
        try:
            root = yaml.compose(read_text(path), yaml.SafeLoader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or getattr(error, "reason", "")
            raise AvfError(
                f"{path}:{mark.line + 1 if mark else 1}: not valid YAML: {cause}"
            ) from None
        try:
            context = {"folder": path.absolute().parent}
            self.config = Config.model_validate(
                self._plain(root, ()) if root else {}, context=context
            )
        except ValidationError as error:
            self._problems += [self._describe(problem) for problem in error.errors()]
        if self._problems:
            raise AvfError(*self._problems)
        self.config.output = str(Path(output or self.config.output).resolve())

    def where(self, *place: str | int) -> str:
        """The file and line of a key, or of the nearest section that is there."""
        while place not in self._lines:
            place = place[:-1]
        return f"{self.path}:{self._lines[place]}"

    def _plain(self, node: yaml.Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self._lines) > MAX_NODES or len(place) > 8:
            raise AvfError(f"{self.path}: too large or too deeply nested to be a config")
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, i)) for i, item in enumerate(node.value)]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name == "<<" and isinstance(value, yaml.MappingNode):
                merged = self._plain(value, place)
                continue
            if name in own:
                self._problems.append(f"{self.path}:{line}: the key '{name}' is there twice")
            self._lines[(*place, name)] = line
            if not value.tag.endswith(":null") or (name == "name" and value.value):
                own[name] = self._plain(value, (*place, name))
            elif name in ("noises", "snrs"):
                own[name] = []
            elif name in ("recognition", "prominence"):
                own[name] = {}
        return merged | own

    def _describe(self, problem: Any) -> str:
        place = tuple(problem["loc"])
        name = ".".join(part for part in place if isinstance(part, str))
        if problem["type"] == "extra_forbidden":
            cause = f"unknown key; {suggestion(place[-1], _keys_at(place[:-1]))}"
        elif problem["type"] == "missing":
            cause = "this key is required"
        elif problem["type"] == "value_error":
            cause = str(problem["ctx"]["error"])
        elif problem["type"] in ("model_type", "dict_type"):
            cause = "expected lines of 'key: value' here"
        else:
            cause = f"{problem['msg'].replace('Input should', 'should')}, not {problem['input']!r}"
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
