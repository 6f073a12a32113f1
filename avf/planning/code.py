"""A digest of the code that a module runs: its source, what it imports, and library versions."""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[2]
IMPORT = re.compile(r"^\s*(?:from (\S+) import (\([^)]*\)|.*)|import (\S+))", re.MULTILINE)
LIBRARIES = {
    **{name: name for name in ("av", "hmmlearn", "jinja2", "librosa", "matplotlib", "numba")},
    **{name: name for name in ("numpy", "pandas", "pocketsphinx", "praatio", "pyarrow")},
    **{name: name for name in ("scipy", "soxr")},
    "cv2": "opencv-python-headless",
    "sklearn": "scikit-learn",
}
library_version = cache(version)


def _source(module: str) -> Path | None:
    stem = ROOT.joinpath(*module.split("."))
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)


@cache
def _read(module: str) -> tuple[str, set[str]]:
    """A module's own digest and the modules that it imports."""
    if not module.startswith("avf."):  # `avf` itself holds only the version number
        library = LIBRARIES.get(module.partition(".")[0])
        return library_version(library) if library else "", set()
    if (path := _source(module)) is None:
        return "", set()
    text = path.read_text(encoding="utf-8")
    imported = {module.rpartition(".")[0]}
    for package, names, plain in IMPORT.findall(text):
        imported |= {package or plain, *(f"{package}.{name}" for name in re.findall(r"\w+", names))}
    templates = [
        p for p in sorted(path.parent.glob(f"{path.stem}.*")) if p.suffix in (".html", ".css")
    ]
    text += "".join(p.read_text(encoding="utf-8") for p in templates)
    return hashlib.sha256(text.encode()).hexdigest(), imported


@cache
def code_digest(module: str) -> str:
    seen: dict[str, str] = {}
    waiting = [module]
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen[name], imported = _read(name)
            waiting += imported
    return hashlib.sha256(
        repr(sorted(item for item in seen.items() if item[1])).encode()
    ).hexdigest()
