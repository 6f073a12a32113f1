"""The final `ProminenceModel`, trained on all speakers' clean speech."""

from pathlib import Path

from avf import archive
from avf.corpus.survey import Survey
from avf.model_file import write_model
from avf.parts import Extractor
from avf.pipeline.clips import ClipReader
from avf.prominence.acoustic import acoustic_cues
from avf.prominence.final_model import CueSettings, fit_final_model
from avf.prominence.steps.records import joined_cues, read_cues, read_words, word_spans
from avf.video import CropSettings


def run(
    output: Path,
    *,
    words: list[Path],
    sounds: list[Path],
    visual: list[Path],
    survey: Path,
    extractor: Extractor,
    cues: dict[str, list[str]],
    framing: str,
    dct_size: int,
    audio_contour: int,
    video_contour: int,
    inner_folds: int,
    seed: int,
) -> None:
    """`cues` names those to use, by modality."""
    items, band = read_words(words), archive.load(survey, Survey).band
    values, read = read_cues(items, visual), ClipReader(sounds)
    if sounds:
        values |= joined_cues(
            acoustic_cues(
                read(name), spans, extractor, band=band, limits=None, contour=audio_contour
            )
            for name, spans in word_spans(items)
        )
    model = fit_final_model(
        items,
        values,
        cues,
        crop=CropSettings(framing),
        settings=CueSettings(dct_size, audio_contour, video_contour),
        band=band,
        inner_folds=inner_folds,
        seed=seed,
    )
    write_model(output, "prominence", model)
