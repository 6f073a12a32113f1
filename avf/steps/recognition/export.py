"""The final recognition model, with all that is needed to take its features from a new clip."""

from pathlib import Path
from typing import Any

import numpy as np

from avf.archive import Archive
from avf.model_file import write_model
from avf.steps.recognition.material import Tokens


def run(output: Path, tokens: str, model: str, bank: str | None, settings: dict[str, Any]) -> None:
    table = Tokens(tokens)
    filters = dict(Archive(bank)) if bank else {"bank": None, "band": None}
    settings["longest_token"] = int(np.percentile(table.span[:, 1], 95))
    settings["voiced"] = Archive(tokens)["voiced"]
    settings["strips_silence"] = True
    records = {
        "vocabulary": table.vocabulary,
        "settings": settings,
        "model": Archive(model)["model"],
    }
    write_model(output, "recognition", records | filters)
