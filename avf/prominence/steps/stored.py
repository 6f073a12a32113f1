"""The user's stored features as one pool's cue, on principal components found without labels."""

from pathlib import Path

from avf import archive
from avf.clip import Timed
from avf.frames import Frames
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader
from avf.projections import principal_components
from avf.prominence.functionals import describe
from avf.prominence.steps.records import joined_cues, read_words, word_spans

PCA_UTTERANCES = 200


def run(
    output: Path,
    *,
    words: list[Path],
    stored: list[Path],
    source: str,
    extractor: Extractor,
    rate: float,
    components: int,
    video_contour: int,
) -> None:
    utterances, read = list(word_spans(read_words(words))), ClipReader(stored=stored)
    cues = []
    if some := utterances[:: len(utterances) // PCA_UTTERANCES + 1]:
        frames = Frames.of([extractor(read(name)).values for name, _ in some])
        axes = principal_components(frames.centred().data, components)
        for name, spans in utterances:
            times, values = extractor(read(name))
            projected = Timed(times, values @ axes)
            cues.append({source: describe(projected, spans, rate=rate, contour=video_contour)})
    archive.save_each(output, joined_cues(cues).items())
