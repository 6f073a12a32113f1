"""The final `ProminenceModel`, trained on all speakers' clean speech."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.items import Items
from avf.corpus.survey import Survey
from avf.model_file import write_model
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader
from avf.prominence.acoustic import acoustic_cues
from avf.prominence.final_model import CueFusion, CueSettings, ProminenceModel
from avf.prominence.functionals import with_context
from avf.prominence.learned import fit_stack, stack_inputs
from avf.prominence.methods import FAMILIES, family_of, learned_streams
from avf.prominence.scorers import (
    cue_table,
    fit_history,
    fit_scorer,
    out_of_sample_history,
    out_of_sample_scores,
    word_keys,
)
from avf.prominence.splits import with_inner_folds
from avf.prominence.steps.records import joined_cues, read_cues, read_words, word_spans
from avf.prominence.stored_svms import fit_svms
from avf.video import CropSettings

MOST_WORDS = 8000  # the SVMs' memory, and the model's size, grow with them
LEAST_LONGEST, LEAST_LONGEST_PAUSE = 4.0, 0.3  # seconds


def _thinned(words: Items, seed: int) -> np.ndarray:
    """The rows of whole utterances, drawn at random, with about `MOST_WORDS` at most."""
    utterance = np.cumsum(words.index == 0) - 1
    chance = np.random.default_rng(seed).random(utterance[-1] + 1)[utterance]
    return np.flatnonzero(chance <= MOST_WORDS / len(words))


def _longest(words: Items) -> float:
    """New speech is cut to about the length of the training utterances."""
    lengths = [spans[-1, 1] - spans[0, 0] for _, spans in word_spans(words)]
    return max(1.5 * float(np.quantile(lengths, 0.95)), LEAST_LONGEST)


def _longest_pause(words: Items) -> float:
    """It is also cut at any pause that few of them have."""
    gaps = (spans[1:, 0] - spans[:-1, 1] for _, spans in word_spans(words))
    longest = [pauses.max(initial=0) for pauses in gaps]
    return max(float(np.quantile(longest, 0.99)), LEAST_LONGEST_PAUSE)


def _cues_by_stream(streams: list[str], rule: str) -> Mapping[str, list[str]]:
    families = {name: family_of(name, FAMILIES) for name in streams}
    return {name: list(each.streams[name]) for name, each in families.items() if each.rule == rule}


def run(
    output: Path,
    *,
    words: list[Path],
    sounds: list[Path],
    visual: list[Path],
    survey: Path,
    extractor: Extractor,
    modalities: list[str],
    framing: str,
    dct_size: int,
    audio_contour: int,
    video_contour: int,
    c: list[float],
    gamma: list[float],
    inner_folds: int,
    seed: int,
) -> None:
    every, band = read_words(words), archive.load(survey, Survey).band
    rows = _thinned(every, seed)
    items, read = every.select(rows), ClipReader(sounds)
    cues = {cue: values[rows] for cue, values in read_cues(every, visual).items()}
    if "audio" in modalities:
        cues |= joined_cues(
            acoustic_cues(
                read(name), spans, extractor, band=band, limits=None, contour=audio_contour
            )
            for name, spans in word_spans(items)
        )
    labels, keys = items.label.astype(bool), word_keys(items.word.tolist())
    none_tested = np.zeros(len(items), bool)
    folds = with_inner_folds(
        none_tested, items.unit, items.speaker, labels, folds=inner_folds, seed=seed
    )

    kernels = _cues_by_stream(learned_streams(modalities), "classify")
    wanted = {cue for members in kernels.values() for cue in members}
    features = {cue: with_context(cues[cue], items.index) for cue in sorted(wanted)}
    svms, inner = fit_svms(features, kernels, labels, folds, costs=c, gammas=gamma)
    scorers = {}
    for name, (cue,) in _cues_by_stream(learned_streams(modalities), "learn").items():
        table = cue_table(cue, cues[cue])
        scorers[cue] = fit_scorer(table, keys, labels)
        inner[name] = out_of_sample_scores(table, keys, labels, folds)

    history, fusions = out_of_sample_history(keys, labels, folds), {}
    for key in dict.fromkeys([*modalities, "+".join(modalities)]):
        streams = learned_streams(key.split("+"))
        inputs = stack_inputs(np.array([inner[name] for name in streams]), history, items.index)
        stack = fit_stack(inputs, labels, [family_of(name, FAMILIES).role for name in streams])
        scored = [cue for (cue,) in _cues_by_stream(streams, "learn").values()]
        fusions[key] = CueFusion(list(_cues_by_stream(streams, "classify")), scored, stack)
    model = ProminenceModel(
        crop=CropSettings(framing),
        settings=CueSettings(dct_size, audio_contour, video_contour),
        svms=svms,
        scorers=scorers,
        history=fit_history(keys, labels),
        fusions=fusions,
        band=band,
        longest=_longest(items),
        longest_pause=_longest_pause(items),
    )
    write_model(output, "prominence", model)
