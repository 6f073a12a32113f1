"""Errors that users can act on. They are shown as a message, without a traceback."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches


class AvfError(Exception):
    """One or more problems with the input, a line each."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = list(problems)


class ClipError(AvfError):
    """One clip cannot be used. A run lists it and goes on."""


def require_posix() -> None:
    if sys.platform == "win32":
        raise AvfError("avf does not run on Windows itself; install it in WSL (wsl --install)")


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    names = list(known)
    if nearest := get_close_matches(typed.lower(), names, n=1):
        return f"did you mean '{nearest[0]}'?"
    return f"choose from {', '.join(names[:30])}"
