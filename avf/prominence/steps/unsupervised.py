"""The scores of `audio_unsupervised` for one pool in one condition, the same in every split."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.degradation import Treatment
from avf.pipeline.clips import ClipReader, Degrader
from avf.prominence.measures import unsupervised_scores
from avf.prominence.steps.records import SpeakerWords, Splits


def run(
    output: Path,
    *,
    words: list[Path],
    splits: Path,
    sounds: list[Path],
    tracks: list[Path],
    noise: Path | None,
    treatments: list[Treatment],
    stream: str,
) -> None:
    read, scores = ClipReader(sounds, tracks), [np.empty(0)]
    for path in words:
        speaker = archive.load(path, SpeakerWords)
        items, degrade = speaker.items, Degrader(treatments, noise, speaker.band)
        for name, rows in items.utterances():
            sound = degrade(read(name)).sound
            assert sound is not None
            texts = items.word[rows].tolist()
            scores.append(unsupervised_scores(sound, items.span[rows], texts))
    count = len(archive.load(splits, Splits).splits)
    archive.save_each(output, [(stream, np.tile(np.concatenate(scores), (count, 1)))])
