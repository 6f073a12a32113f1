"""A stored model of prominence, applied to clips or to a manifest's rows."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from avf.corpus.decoded import Fault
from avf.corpus.importers import by_stem_and_ending, companions
from avf.corpus.manifest import Row
from avf.corpus.recording import Recording, probe_clip
from avf.corpus.rows import CheckedRow
from avf.corpus.word_analysis import Analysed, WordOptions, analyse_rows
from avf.corpus.words import Word
from avf.errors import AvfError
from avf.model_file import find_model, read_model
from avf.prominence.final_model import ProminenceModel


class ClipFinder:
    """Makes a clip's row. Unless its words are given, they are in a file of the same name."""

    def __init__(self) -> None:
        self._files_in = cache(lambda folder: by_stem_and_ending(folder.iterdir()))

    def __call__(self, clip: Path, transcript: str | None, alignment: Path | str | None) -> Row:
        if transcript is not None and alignment is not None:
            raise AvfError("give either a transcript or an alignment")
        row = Row(str(clip), where=str(clip))
        if probe_clip(row.id).width:
            row.video = row.id
        else:
            row.audio = row.id
        if transcript is None and alignment is None:
            if not (beside := companions(clip, self._files_in(clip.parent))):
                raise AvfError(
                    f"{clip}: its words are unknown; give a transcript or an alignment, or put "
                    f"{clip.stem}.TextGrid, .eaf or .txt beside it"
                )
            transcript, alignment = str(beside.get("transcript", "")), beside.get("alignment")
        row.transcript, row.alignment = transcript, str(alignment) if alignment else None
        return row


class Rater:
    """An `Analysis` whose values are each word's probability and decision."""

    def __init__(self, results: Path) -> None:
        path = find_model(results, "prominence")
        self._model, self._face_model = read_model(path, ProminenceModel), path.parent / "face.onnx"
        self.crop, self.band = self._model.crop, self._model.band
        self.modalities = self._model.modalities

    def __call__(self, recording: Recording, words: Sequence[Word]) -> np.ndarray:
        return self._model(recording.clip, words)

    def rate(
        self, rows: Sequence[CheckedRow], lexicon: dict[str, list[str]], options: WordOptions
    ) -> Iterator[Analysed | Fault]:
        return analyse_rows(rows, lexicon, self, options, self._face_model)
