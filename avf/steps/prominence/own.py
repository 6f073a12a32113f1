"""The user's features for one pool of speakers, on principal components found without labels."""

from pathlib import Path

from avf import archive
from avf.corpus.own_features import read_features
from avf.frames import Frames
from avf.projections import principal_components
from avf.prominence.functionals import describe
from avf.steps.prominence.material import Words, by_cue

PCA_UTTERANCES = 200


def run(
    output: Path,
    words: list[str],
    name: str,
    files: dict[str, str],
    rate: float,
    components: int,
    contour: int,
) -> None:
    utterances, features = list(Words(words).utterances()), []
    sample = utterances[:: len(utterances) // PCA_UTTERANCES + 1]
    if frames := [read_features(files[utterance], rate)[1] for utterance, _ in sample]:
        axes = principal_components(Frames.of(frames).centred().data, components)
    for utterance, spans in utterances:
        times, values = read_features(files[utterance], rate)
        features.append({name: describe(times, values @ axes, spans, rate=rate, contour=contour)})
    archive.save(output, by_cue(features))
