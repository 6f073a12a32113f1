"""Importing a user's function, `/path/file.py:name` or `package.module:name`."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from avf.corpus.sources import Source
from avf.errors import AvfError, suggestion
from avf.seeds import draw

PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class OwnCode:
    """A user's function as the quick check found it. Reruns follow its `repr`."""

    digest: str  # of the code that it reaches
    is_class: bool
    location: str = field(repr=False)
    folder: str = field(repr=False)  # where its imports are looked for, after the installed ones
    files: list[Source] = field(repr=False)


@contextmanager
def own_traceback(what: str) -> Iterator[None]:
    """Turn an error into a message with the traceback from where the user's code begins."""
    try:
        yield
    except (Exception, SystemExit) as error:
        told = traceback.TracebackException.from_exception(error)
        ours = [Path(frame.filename).is_relative_to(PACKAGE) for frame in told.stack]
        # Before the user's first frame there are avf's, and those of Python's import system.
        first = next(
            (
                number
                for number, frame in enumerate(told.stack)
                if not (ours[number] or frame.filename.endswith((">", "contextlib.py")))
            ),
            len(told.stack),
        )
        del told.stack[:first]
        raise AvfError(f"{what}:\n{''.join(told.format()).rstrip()}") from None


class _ImportFolders:
    """One folder's modules can be imported at a time: two folders may each have a `helper.py`."""

    def __init__(self) -> None:
        self._current: str | None = None
        self._set_aside: dict[str, dict[str, ModuleType]] = {}

    def switch_to(self, folder: str) -> None:
        if folder == self._current:
            return
        if self._current:
            self._leave(self._current)
        self._current = None if folder in sys.path else folder
        if self._current:
            sys.path.append(folder)
            sys.modules.update(self._set_aside.pop(folder, {}))

    def _leave(self, folder: str) -> None:
        def is_from_there(name: str) -> bool:
            spec = getattr(sys.modules.get(name), "__spec__", None)
            places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
            return name != "avf" and any(os.path.dirname(place) == folder for place in places)

        names = [name for name in list(sys.modules) if is_from_there(name.partition(".")[0])]
        self._set_aside[folder] = {name: sys.modules.pop(name) for name in names}
        sys.path[:] = [place for place in sys.path if place != folder]


import_from = _ImportFolders().switch_to


@cache
def _import_file(path: str) -> ModuleType:
    """Under a name of its own: the file may be called as a library is."""
    spec = spec_from_file_location(f"{Path(path).stem}_{draw(0, path)}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def load(location: str, folder: str) -> Any:
    origin, _, name = location.rpartition(":")
    sys.dont_write_bytecode = True  # a run writes only into its output folder
    import_from(folder)
    with own_traceback(f"{Path(origin).name} could not be imported"):
        module = _import_file(origin) if origin.endswith(".py") else import_module(origin)
    if not callable(getattr(module, name, None)):
        functions = [key for key, value in vars(module).items() if callable(value)]
        hint = f"; {suggestion(name, functions)}" if functions else ""
        raise AvfError(f"{Path(origin).name} has no function or class '{name}'{hint}")
    return getattr(module, name)
