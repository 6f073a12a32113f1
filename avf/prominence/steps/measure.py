"""One speaker's `WordRows` for words.csv."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.decoded import Decoded, Tracked
from avf.prominence.measures import measure_words, timing_of, word_rows
from avf.prominence.steps.records import WordRows, usable_clips


def run(
    output: Path, *, screening: Path, sounds: list[Path], tracks: list[Path], framing: str
) -> None:
    decoded, rows = Decoded.from_files(sounds, tracks), []
    heard = Decoded(decoded.sounds)
    for clip in usable_clips([screening]):
        row, picture = clip.utterance, decoded.pictures.get(clip.utterance.id)
        track = picture.track if isinstance(picture, Tracked) else None
        measures = measure_words(heard.clip(row.id).sound, track, clip.words, framing)
        values = np.column_stack([timing_of(clip.words), measures, np.array(row.labels, float)])
        rows += word_rows(row.id, row.speaker, row.start, clip.words, values)
    archive.save(output, WordRows(rows))
