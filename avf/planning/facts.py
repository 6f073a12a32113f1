"""What the quick check learns from each input file, remembered until the file changes."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from avf.corpus.alignments import Alignment, read_alignment
from avf.errors import AvfError, ClipError
from avf.files import file_digest, write_text
from avf.planning.code import code_digest
from avf.planning.jobs import Source

MAX_NOISE_SECONDS = 3600

# The readers import their libraries when called: a run with nothing new needs none of them.


def _media(path: str, audio_track: int | None = None) -> dict[str, Any]:
    from avf.corpus.probing import probe

    return vars(probe(path, audio_track))


def _damaged(path: str) -> bool:
    from avf.corpus.probing import is_damaged

    return is_damaged(path)


def _alignment(path: str, *vocabulary: str) -> Alignment:
    return read_alignment(Path(path), vocabulary)


def _noise(path: str) -> None:
    from avf.audio.noise import require_audible
    from avf.corpus.media import read_all_sound

    if _media(path)["duration"] > MAX_NOISE_SECONDS:
        raise AvfError(f"{path}: longer than the limit of {MAX_NOISE_SECONDS} s for a noise")
    require_audible(path, read_all_sound(path))


def _features(path: str) -> list[int]:
    from avf.corpus.own_features import read_features

    return list(read_features(path, 1)[1].shape)


def _face_model(path: str) -> None:
    from avf.video.faces import Detector

    Detector(path)


READERS: dict[str, Callable[..., Any]] = {
    "digest": lambda path: file_digest(Path(path)),
    "media": _media,
    "damaged": _damaged,
    "alignment": _alignment,
    "noise": _noise,
    "features": _features,
    "face_model": _face_model,
}


class Facts:
    def __init__(self, cache: Path | None = None) -> None:
        self._cache, self._code = cache, code_digest(__name__)
        self._saved = cache.read_text(encoding="utf-8") if cache and cache.exists() else "{}"
        self._earlier = json.loads(self._saved).get(self._code, {})
        self._files: dict[str, dict[str, Any]] = {}

    def get(self, kind: str, path: str, *options: object) -> Any:
        """The result of one of `READERS`, or its error again."""
        if path not in self._files:
            if not os.path.isfile(path):
                raise AvfError(f"no such file: {path}")
            if not os.access(path, os.R_OK):
                raise AvfError(f"no permission to read {path}")
            status = os.stat(path)
            # The change time gives away a replacement with the same size and an old date.
            stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
            earlier = self._earlier.get(path, {})
            self._files[path] = earlier if earlier.get("stamp") == stamp else {"stamp": stamp}
        known = self._files[path]
        key = f"{kind} {options}" if options else kind
        if key not in known:
            try:
                known[key] = {"value": READERS[kind](path, *options)}
            except AvfError as error:
                known[key] = {"error": str(error), "clip": isinstance(error, ClipError)}
        if "error" in known[key]:
            raise (ClipError if known[key]["clip"] else AvfError)(known[key]["error"])
        return known[key]["value"]

    def read_ahead(self, media: Iterable[str]) -> None:
        """Hashing and FFmpeg release Python's lock, so new files are opened side by side."""

        def read(path: str) -> None:
            with suppress(AvfError, OSError):  # raised again when the file's row is checked
                self.get("digest", path)
                self.get("media", path, None)

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as threads:
            list(threads.map(read, set(media) - self._earlier.keys()))

    def source(self, path: str) -> Source:
        if not os.path.isdir(path):
            return Source(path, self.get("digest", path))
        files = [file for file in sorted(Path(path).iterdir()) if file.is_file()]
        listing = [(file.name, self.get("digest", str(file))) for file in files]
        return Source(path, hashlib.sha256(repr(listing).encode()).hexdigest())

    def digests(self) -> dict[str, str]:
        known = sorted(self._files.items())
        return {
            os.path.normpath(path): own["digest"]["value"] for path, own in known if "digest" in own
        }

    def save(self) -> None:
        text = json.dumps({self._code: self._files}, sort_keys=True)
        if self._cache and text != self._saved:
            write_text(self._cache, text)
