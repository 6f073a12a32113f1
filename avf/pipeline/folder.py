"""The output folder: who may use it, and clearing up after earlier runs."""

import fcntl
import os
import shutil
from pathlib import Path

from avf.errors import AvfError
from avf.files import UNFINISHED, whole_file
from avf.pipeline import WORK
from avf.pipeline.result_files import read_ledger

LOCK = f"{WORK}/run.lock"
# The config that the results are of: a relative path for when both move, then an absolute one.
OWNER = ".avf-config"


def require_owner(output: Path, config: Path) -> None:
    if not (output / OWNER).is_file():
        return
    paths = [output / os.fsdecode(line) for line in (output / OWNER).read_bytes().splitlines()]
    owner = next((path.resolve() for path in paths if path.is_file()), config)
    if owner != config and not owner.samefile(config):
        raise AvfError(
            f"{output} holds the results of another config, {owner}; give {config.name} an "
            f"'output' of its own or, to replace those results, delete {output / OWNER}"
        )


def claim(output: Path, config: Path) -> None:
    absolute = config.parent.resolve() / config.name
    with whole_file(output / OWNER) as unfinished:
        unfinished.write_bytes(os.fsencode(f"{os.path.relpath(absolute, output)}\n{absolute}\n"))


def make_work_folder(output: Path) -> None:
    work = output / WORK
    if work.exists() and not (output / LOCK).exists() and any(work.iterdir()):
        raise AvfError(f"{work}: avf did not make this folder; move it or use --output")
    work.mkdir(parents=True, exist_ok=True)
    (output / LOCK).open("a").close()


def lock(output: Path) -> None:
    """Hold the folder until this process ends, however it ends."""
    try:
        fcntl.flock(os.open(output / LOCK, os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise AvfError(f"{output} is in use by another run; wait for it or use --output") from None


def remove_work_named_by_digests(output: Path) -> None:
    """The first release left such files, which no rule reads."""
    work = output / WORK
    if (work / "specs").is_dir():
        for folder in work.iterdir():
            if folder.is_dir() and folder.name != "specs":
                shutil.rmtree(folder)
        shutil.rmtree(work / "specs")


def remove_unfinished_files(output: Path, results: list[str]) -> None:
    """What killed jobs were writing."""
    folders = {(output / name).parent for name in (*results, *read_ledger(output))}
    beside_results = [path for folder in folders for path in folder.glob(f"{UNFINISHED}*")]
    for path in (*beside_results, *(output / WORK).rglob(f"{UNFINISHED}*")):
        path.unlink(missing_ok=True)
