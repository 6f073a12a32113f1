"""Reading what earlier recognition steps stored."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

import numpy as np

from avf.archive import Archive
from avf.evaluation.splits import deal, inner_units
from avf.frames import Frames
from avf.recognition.sources import (
    VIDEO_DELTA_REACH,
    Timed,
    audio_features,
    cut_frames,
)
from avf.seeds import draw


class Tokens:
    """The token table's columns as arrays. A token's `span` is its first frame and frame count."""

    def __init__(self, path: str) -> None:
        stored = Archive(path)
        table = stored["table"]
        self.vocabulary: list[str] = stored["vocabulary"]
        self.folds: list[str] = stored["folds"]
        self.faults: dict[str, str] = stored["faults"]
        texts = (np.array(table[name], object) for name in ("id", "speaker", "unit", "fold"))
        self.id, self.speaker, self.unit, self.fold = texts
        numbers = (np.array(table[name]) for name in ("label", "start", "end", "span"))
        self.label, self.start, self.end, self.span = numbers

    def __len__(self) -> int:
        return len(self.label)

    def training(self, fold: str | None) -> np.ndarray:
        """The indices outside the fold; for the final model, None, all of them."""
        return np.flatnonzero(self.fold != fold)

    def has_unseen_speakers(self, fold: str | None) -> bool:
        """In this fold or, for the final model, in every fold that was tested."""
        if fold is None:
            return all(map(self.has_unseen_speakers, self.folds))
        return not set(self.speaker[self.training(fold)]) & set(self.speaker[self.fold == fold])

    def inner_folds(self, fold: str | None, count: int, seed: int) -> np.ndarray:
        train, unseen = self.training(fold), self.has_unseen_speakers(fold)
        units = inner_units(list(self.unit[train]), list(self.speaker[train]), unseen, count)
        return deal(units, self.label[train].tolist(), count, draw(seed, "inner"))

    def records(
        self, archives: Mapping[str, str], which: np.ndarray | None = None
    ) -> Iterator[tuple[Archive, str, np.ndarray]]:
        """Each utterance's archive, id and token spans, in the table's order."""
        indices = np.arange(len(self)) if which is None else which
        for speaker, own in groupby(indices, self.speaker.__getitem__):
            stored = Archive(archives[speaker])
            for name, tokens in groupby(own, self.id.__getitem__):
                yield stored, name, self.span[list(tokens)]

    def lips(self, tracks: Mapping[str, str], which: np.ndarray | None = None) -> list[Timed]:
        cuts = []
        for stored, name, spans in self.records(tracks, which):
            times, lips = stored.field(name, "times"), stored.field(name, "lips")
            cuts += [cut_frames(times, lips, span) for span in spans]
        return cuts


def read_frames(path: str, which: np.ndarray) -> Frames:
    return Frames(**Archive(path)["frames"]).select(which)


def read_sources(paths: Mapping[str, Any], which: np.ndarray, cepstra: int) -> dict[str, Frames]:
    """The chosen tokens' feature vectors, from the `spectra` and `components` steps."""
    return {
        name: audio_features(read_frames(path, which), order=cepstra)
        if name == "audio"
        else read_frames(path, which).with_deltas(VIDEO_DELTA_REACH)
        for name, path in paths.items()
    }
