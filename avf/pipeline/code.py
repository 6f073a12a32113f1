"""Digests of the code that a job runs: its modules, what they import, and libraries' versions."""

import hashlib
import re
import sys
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from avf.errors import AvfError

PACKAGE = Path(__file__).parents[1]
IMPORT = re.compile(r"^\s*(?:from (\S+) import (\([^)]*\)|.*)|import (\S+))", re.MULTILINE)
# The distribution of each library that can change a result.
LIBRARIES = {
    "av": "av",
    "cv2": "opencv-python-headless",
    "hmmlearn": "hmmlearn",
    "jinja2": "jinja2",
    "lark": "lark",
    "librosa": "librosa",
    "matplotlib": "matplotlib",
    "num2words": "num2words",
    "numba": "numba",
    "numpy": "numpy",
    "pandas": "pandas",
    "PIL": "pillow",
    "pocketsphinx": "pocketsphinx",
    "praatio": "praatio",
    "pyarrow": "pyarrow",
    "rapidfuzz": "rapidfuzz",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "soxr": "soxr",
}
EXTRAS = ("torch", "transformers")  # which may be missing


class Module(NamedTuple):
    digest: str
    imports: set[str]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _read_module(path: Path) -> Module:
    package = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
    text, imports = path.read_text(encoding="utf-8"), {package}
    for origin, names, plain in IMPORT.findall(text):
        origin = resolve_name(origin or plain, package)
        imports |= {origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))}
    for template in map(path.with_suffix, (".html", ".css", ".js")):
        if template.exists():
            text += template.read_text(encoding="utf-8")
    return Module(_digest(text), imports)


@cache
def _modules() -> dict[str, Module]:
    """All of avf's, read at one moment. `avf` itself holds only the version number."""
    found = {}
    for path in PACKAGE.rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        found[name.removesuffix(".__init__")] = _read_module(path)
    del found["avf"]
    return found


def module_digests() -> dict[str, str]:
    return {name: module.digest for name, module in _modules().items()}


@cache
def installed_versions() -> dict[str, str]:
    from importlib.metadata import version  # slow to import, and most jobs need none

    names = [*LIBRARIES.values(), *filter(find_spec, EXTRAS)]
    return {name: version(name) for name in sorted(names)}


def pinned_versions(environment: Path) -> dict[str, str]:
    """Those that a conda environment's file asks for."""
    pins = dict(re.findall(r"- ([\w-]+)==(\S+)", environment.read_text(encoding="utf-8")))
    return {name: pins[name] for name in sorted(LIBRARIES.values())}


class Code:
    """avf as it runs with the libraries in these `versions`."""

    def __init__(self, versions: Mapping[str, str]) -> None:
        self._versions = versions
        self.digest = cache(self._digest)

    def _digest(self, *modules: str) -> str:
        used: dict[str, str] = {}
        waiting = list(modules)
        while waiting:
            name = waiting.pop()
            top = name.partition(".")[0]
            if (library := LIBRARIES.get(top, top)) in self._versions:
                used[library] = self._versions[library]
            elif name not in used and (module := _modules().get(name)):
                used[name] = module.digest
                waiting += module.imports
        return _digest(repr(sorted(used.items())))


def require_same_code(digests: Mapping[str, str], since: float) -> None:
    """This process's modules have these `digests`, and have had them `since` a time."""
    for name in digests.keys() & sys.modules.keys():
        path = Path(sys.modules[name].__file__ or "")
        if path.stat().st_ctime > since or _read_module(path).digest != digests[name]:
            raise AvfError(f"{path} was changed during the run; run again")
