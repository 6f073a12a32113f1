"""Copy finished results to their fixed names, touching only files that an earlier run put there."""

import fcntl
import hashlib
import json
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from avf.errors import AvfError
from avf.files import file_digest, whole_file, write_text
from avf.steps import UNPUBLISHED

ALWAYS_WRITTEN = ("report.html", "excluded.csv", "provenance.json")
LEDGER = ".avf-files.json"  # each published file's name, and the digests that avf wrote there


def read_ledger(folder: Path) -> dict[str, list[str]]:
    path = folder / LEDGER
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def require_ours(folder: Path, names: Iterable[str] = ALWAYS_WRITTEN) -> None:
    ledger = read_ledger(folder)
    if foreign := [
        folder / name for name in names if name not in ledger and (folder / name).exists()
    ]:
        advice = "avf did not make this file and will not overwrite it; move it or use --output"
        raise AvfError(*(f"{path}: {advice}" for path in foreign))


def is_published(marker: Path, folder: Path) -> bool:
    digests = json.loads(marker.read_text(encoding="utf-8"))
    return digests == read_ledger(folder) and all(
        (folder / name).is_file() and [file_digest(folder / name)] == own
        for name, own in digests.items()
    )


def _set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    print(f"{path} was edited, so it is kept as {kept.name}", file=sys.stderr)


def run(output: Path, bundles: list[str], copies: dict[str, str]) -> None:
    folder = Path.cwd().parent
    openers: dict[str, Callable[[], Any]] = {
        name: partial(Path(path).open, "rb") for name, path in copies.items()
    }
    for bundle in map(zipfile.ZipFile, bundles):
        names = [name for name in bundle.namelist() if not name.startswith(UNPUBLISHED)]
        openers |= {name: partial(bundle.open, name) for name in names}
    new = {n: [hashlib.file_digest(o(), "sha256").hexdigest()] for n, o in openers.items()}
    with open("publish.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        require_ours(folder, new)
        old = read_ledger(folder)
        # Until the end, either version of a file counts as ours: a kill may come at any moment.
        either = {name: old.get(name, []) + new.get(name, []) for name in old | new}
        write_text(folder / LEDGER, json.dumps(either))
        for name, known in either.items():
            path = folder / name
            present = file_digest(path) if path.is_file() else None
            if present and present not in known:
                _set_aside(path)
            if name not in new:
                path.unlink(missing_ok=True)
            elif [present] != new[name]:
                with whole_file(path) as target, target.open("wb") as file:
                    shutil.copyfileobj(openers[name](), file)
        for parent in sorted(
            {p for name in either for p in (folder / name).parents if folder in p.parents},
            reverse=True,
        ):
            if parent.is_dir() and not any(parent.iterdir()):
                parent.rmdir()
        write_text(folder / LEDGER, json.dumps(new, indent=1))
    write_text(output, json.dumps(new))
