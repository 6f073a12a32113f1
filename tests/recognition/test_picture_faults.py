"""`robust` with a late, frozen or foreign picture."""

import numpy as np
import pandas as pd
import pytest

from avf.clip import Timed, frame_times
from avf.recognition.synchrony import LAGS, fit_sharpness, fit_synchrony
from tests.support import avf, read_rows, write_config, write_rows


def scenes(count, coupling, seed):
    """Synthetic spectra and lips that follow the same three wandering causes."""
    mixing, rng = np.random.default_rng(0).normal(size=(3, 26 + 12)), np.random.default_rng(seed)
    spectra, lips = [], []
    for _ in range(count):
        knots, times = rng.normal(size=(3, 21)), frame_times(200)
        causes = np.column_stack([np.interp(times, np.arange(21) / 10, row) for row in knots])
        values = (coupling * causes @ mixing + rng.normal(size=(200, 38))).astype(np.float32)
        spectra.append(Timed(times, values[:, :26]))
        lips.append(Timed(times[::4], values[::4, 26:]))
    return spectra, lips


@pytest.mark.parametrize(("coupling", "expected"), [(1, 0.16), (0, 0)])
def test_the_lag_is_found_or_else_left_at_zero(coupling, expected):
    synchrony, tuning = fit_synchrony(*scenes(40, coupling, 1)), scenes(60, coupling, 2)
    synchrony.sharpness = fit_sharpness(synchrony.correlations(*tuning), tuning[1])
    spectra, lips = scenes(20, coupling, 3)
    late = [Timed(times + 0.16, values) for times, values in lips]
    lags = LAGS[synchrony.likeliest(synchrony.correlations(spectra, late), late)]
    np.testing.assert_allclose(lags, expected, atol=0.021)


def test_video_helps_also_when_late_and_does_no_harm_when_useless(data, face_model, tmp_path):
    rows = read_rows(data / "grid/s1.csv")[::5]
    for row in rows:
        row |= {key: data / "grid" / row[key] for key in ("video", "alignment")}
    write_rows(tmp_path / "m.csv", rows)
    (tmp_path / "ideas.py").write_text(
        "from dataclasses import replace\n"
        "def backwards(clip, level, rng): return replace(clip, mouths=clip.mouths[::-1])"
    )
    backwards = {"function": "ideas.py:backwards", "modality": "video", "levels": 1}
    section = {"corpus": "m.csv", "vocabulary": ["blue", "green", "red", "white"], "folds": 2}
    section |= {"split": "utterances", "noises": str(data / "noise/cafe.ogg"), "snrs": -10}
    section["degradations"] = {"offset": 0.16, "dropout": 1, "backwards": backwards}
    section["methods"] = ["robust", "robust_audio"]
    config = write_config(tmp_path, {"face_model": face_model, "recognition": section})
    avf("run", config, "recognition/error_rates.csv")
    rates = pd.read_csv(tmp_path / "results/recognition/error_rates.csv")
    errors = rates.pivot(index=["noise", "degradation"], columns="method", values="error")
    gains = errors["robust_audio"] - errors["robust"]
    assert gains.min() > -3, errors
    assert gains["cafe", "offset=0.16"] > gains["cafe", "none"] / 2 > 3, errors
