"""What the quick check learns from each input file, remembered until the file changes.

Each reader imports its libraries when it is called: a run with nothing new needs none of them.
"""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from avf.corpus.alignments import Alignment, read_alignment
from avf.corpus.sources import MediaInfo, Source, files_in, folder_digest, stamp_of
from avf.corpus.tiers import TierNames
from avf.errors import AvfError, ClipError
from avf.files import file_digest, write_text

MAX_NOISE_SECONDS = 3600


class FileCache:
    """Kept in `path`, if there is one, for as long as the readers have the same `code` digest."""

    def __init__(self, path: Path | None = None, code: str = "") -> None:
        self._path, self._code = path, code
        self._earlier: dict[str, Any] = {}
        self._known: dict[str, Any] = {}
        self._has_news = False
        if path:
            with suppress(OSError, ValueError, LookupError, TypeError):  # it only saves time
                self._earlier = dict(json.loads(path.read_bytes())[code])

    def remember(self, key: str, compute: Callable[[], Any]) -> Any:
        """For plain values that follow from `key` and the code alone."""
        if key not in self._earlier:
            self._earlier[key], self._has_news = {"value": compute()}, True
        self._known[key] = self._earlier[key]
        return self._known[key]["value"]

    def _read(self, path: str, question: str, read: Callable[[], Any]) -> Any:
        """What `read` gives, or its error again."""
        if path not in self._known:
            if not os.path.isfile(path):
                raise AvfError(f"no such file: {path}")
            if not os.access(path, os.R_OK):
                raise AvfError(f"no permission to read {path}")
            stamp, earlier = stamp_of(path), self._earlier.get(path, {})
            self._known[path] = earlier if earlier.get("stamp") == stamp else {"stamp": stamp}
        answers = self._known[path]
        if question not in answers:
            self._has_news = True
            try:
                answers[question] = {"value": read()}
            except AvfError as error:
                answers[question] = {"error": str(error), "clip": isinstance(error, ClipError)}
        answer = answers[question]
        if "error" in answer:
            raise (ClipError if answer["clip"] else AvfError)(answer["error"])
        return answer["value"]

    def source(self, path: str) -> Source:
        if os.path.isdir(path):
            digests = {file: self.source(str(file)).identity for file in files_in(Path(path))}
            return Source(path, folder_digest(digests))
        return Source(path, self._read(path, "digest", lambda: file_digest(Path(path))))

    def media(self, path: str, audio_track: int | None = None) -> MediaInfo:
        def read() -> dict[str, float]:
            from avf.corpus.probing import probe

            return vars(probe(path, audio_track))

        return MediaInfo(**self._read(path, f"media {audio_track}", read))

    def is_damaged(self, path: str) -> bool:
        from avf.corpus.probing import is_damaged

        return self._read(path, "damaged", lambda: is_damaged(path))

    def alignment(self, path: str, vocabulary: Sequence[str], tiers: TierNames) -> Alignment:
        question = f"alignment {list(vocabulary)} {tiers}"
        return self._read(path, question, lambda: read_alignment(Path(path), vocabulary, tiers))

    def feature_shape(self, path: str) -> Sequence[int]:
        """The numbers of frames and dimensions."""
        from avf.corpus.stored_features import read_features

        return self._read(path, "shape", lambda: read_features(path, 1).values.shape)

    def require_noise(self, path: str) -> None:
        def read() -> None:
            from avf.audio.levels import require_audible
            from avf.corpus.media import read_all_sound

            if self.media(path).duration > MAX_NOISE_SECONDS:
                limit = f"the limit of {MAX_NOISE_SECONDS} s for a noise"
                raise AvfError(f"{path}: longer than {limit}")
            require_audible(path, read_all_sound(path))

        self._read(path, "noise", read)

    def require_face_model(self, path: str) -> None:
        def read() -> None:
            from avf.video.faces import Detector

            Detector(path)

        self._read(path, "face model", read)

    def read_ahead(self, media: Iterable[str]) -> None:
        """Hashing and FFmpeg release Python's lock, so new files are opened side by side."""

        def read(path: str) -> None:
            with suppress(AvfError, OSError):  # raised again when the file's row is checked
                self.source(path)
                self.media(path)

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as threads:
            list(threads.map(read, set(media) - self._earlier.keys()))

    def digests(self) -> dict[str, str]:
        """The SHA-256 of each file that was asked for, by path."""
        return {
            os.path.normpath(path): answers["digest"]["value"]
            for path, answers in sorted(self._known.items())
            if "digest" in answers
        }

    def save(self) -> None:
        if self._path and self._has_news:
            write_text(self._path, json.dumps({self._code: self._known}))
