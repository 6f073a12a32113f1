"""The final `RecognitionModel`."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.survey import Survey
from avf.model_file import write_model
from avf.pipeline.result_files import replacing
from avf.recognition.final_model import RecognitionModel, TokenSettings
from avf.recognition.robust import TrainedRobust
from avf.recognition.steps.records import MelBank
from avf.recognition.tokens import Tokens
from avf.video import CropSettings


def run(
    output: Path,
    *,
    tokens: Path,
    survey: Path,
    model: Path,
    mel_bank: Path | None,
    framing: str,
    padding: float,
) -> None:
    table, surveyed = archive.load(tokens, Tokens), archive.load(survey, Survey)
    longest = int(np.percentile(table.spans(padding)[:, 1], 95))
    final = RecognitionModel(
        vocabulary=table.vocabulary,
        crop=CropSettings(framing),
        settings=TokenSettings(padding, longest, surveyed.voiced, strips_silence=True),
        model=archive.load(model, TrainedRobust).model,
        bank=archive.load(mel_bank, MelBank).filters if mel_bank else None,
        band=surveyed.band,
    )
    with replacing(output) as unfinished:
        write_model(unfinished, "recognition", final)
