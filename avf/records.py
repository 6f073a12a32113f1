"""Giving stored values their types back. Dataclasses are stored as dicts, and tuples as lists."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

Reader = Callable[[Any], Any]


def _union_reader(options: Sequence[Any]) -> Reader:
    """Records in a union are told apart by the names of their fields."""
    if len(options) == 1:
        return _reader(options[0])
    by_names = {frozenset(field.name for field in fields(option)): option for option in options}
    return lambda value: restore(by_names[frozenset(value)], value)


@cache
def _reader(kind: Any) -> Reader:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        read = _union_reader([option for option in arguments if option is not NoneType])
        return lambda value: None if value is None else read(value)
    if origin in (list, Sequence):
        read = _reader(arguments[0])
        return lambda items: [read(item) for item in items]
    if origin in (dict, Mapping):
        read = _reader(arguments[1])
        return lambda items: {key: read(item) for key, item in items.items()}
    if origin is tuple:
        return tuple
    if kind is Path:
        return Path
    if isinstance(kind, type) and issubclass(kind, tuple):  # a named tuple of plain values
        return lambda items: kind(*items)
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        readers = {field.name: _reader(hints[field.name]) for field in fields(kind)}
        return lambda stored: kind(**{name: read(stored[name]) for name, read in readers.items()})
    return lambda value: value


def restore(kind: Any, stored: Any) -> Any:
    """`stored` as the type `kind`, such as a dataclass, `list[Path]` or `Sound | Fault`."""
    return _reader(kind)(stored)
