"""One of the user's features as a pool's cues.

They are its functionals on principal components found without labels, and its means over each word.
"""

from pathlib import Path

import numpy as np

from avf import archive
from avf.clip import Timed
from avf.frames import Frames
from avf.projections import principal_components
from avf.prominence.functionals import describe, moments_of, sample
from avf.prominence.steps.records import joined_cues, read_words, word_spans
from avf.prominence.visual import VIDEO_RATE

PCA_UTTERANCES = 200


def run(
    output: Path,
    *,
    words: list[Path],
    frames: Path,
    source: str,
    rate: float | None,
    components: int,
    video_contour: int,
) -> None:
    """Without a `rate`, the frames are the video's."""
    utterances, cues = list(word_spans(read_words(words))), []
    extracted: archive.Archive[Timed] = archive.Archive(frames, Timed)
    if some := utterances[:: len(utterances) // PCA_UTTERANCES + 1]:
        sampled = Frames.of([extracted[name].values for name, _ in some])
        axes = principal_components(sampled.centred().data, components)
        for name, spans in utterances:
            times, values = extracted[name]
            projected = Timed(times, values @ axes)
            described = describe(projected, spans, rate=rate or VIDEO_RATE, contour=video_contour)
            within = sample(values, np.interp(moments_of(spans), times, np.arange(len(times))))
            cues.append({source: described, f"{source}.means": within.mean(axis=1)})
    archive.save_each(output, joined_cues(cues).items())
