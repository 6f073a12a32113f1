"""The user's files, known by their content."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from avf.errors import AvfError
from avf.files import file_digest


@dataclass
class MediaInfo:
    """Times are seconds. Zero stands for a missing track."""

    duration: float
    sound_end: float = 0
    picture_end: float = 0
    audio_tracks: int = 0
    rate: int = 0
    channels: int = 0
    width: int = 0
    height: int = 0


def stamp_of(path: Path | str) -> list[int]:
    """The change time gives away a replacement with the same size and an old date."""
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def files_in(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.iterdir()) if file.is_file()]


def folder_digest(digests: dict[Path, str]) -> str:
    listing = [(file.name, digest) for file, digest in digests.items()]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


@dataclass(frozen=True)
class Source:
    """A file or folder. Reruns follow its `repr`, so moving the file reruns nothing.

    It has no digest if the run makes it, or if nothing is stored of it.
    """

    path: str = field(repr=False)
    digest: str | None = None

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def identity(self) -> str:
        return self.digest or self.path

    @contextmanager
    def unchanged(self) -> Iterator[str]:
        """Yields the path. Raises unless the content has its digest from start to end."""
        if not self.digest:
            yield self.path
            return
        path = Path(self.path)
        files = files_in(path) if path.is_dir() else [path]
        changed = AvfError(f"{path} was changed during the run; run again")
        stamps = [stamp_of(file) for file in files]
        digests = {file: file_digest(file) for file in files}
        if self.digest != (folder_digest(digests) if path.is_dir() else digests[path]):
            raise changed
        yield self.path
        if stamps != [stamp_of(file) for file in files]:
            raise changed
