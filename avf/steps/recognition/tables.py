"""The recognition study's result tables."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from avf.archive import Archive
from avf.evaluation.comparisons import BOUNDS, compare, named_conditions, percent
from avf.evaluation.intervals import rate_interval
from avf.evaluation.resampling import Resampling
from avf.steps import bundle
from avf.steps.recognition.material import Tokens

KEYS = ["method", "noise", "snr"]


def run(
    output: Path,
    tokens: str,
    methods: dict[str, str],
    conditions: list[list[Any]],
    sweep: dict[str, Any] | None,
    left_out: dict[str, str],
    seed: int,
) -> None:
    table, named = Tokens(tokens), named_conditions(conditions)
    fused = {method: dict(Archive(path)) for method, path in methods.items()}
    tested = next(iter(fused.values()))["predicted"][0] >= 0
    labels, count = table.label[tested], int(tested.sum())
    resampling = Resampling.of(list(table.speaker[tested]), list(table.unit[tested]), seed)

    def rate(replicates: np.ndarray) -> list[float]:
        return percent(rate_interval(replicates, resampling, count))

    def words(indices: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(indices, table.vocabulary)

    columns = ("id", "speaker", "start", "end", "fold")
    items = pd.DataFrame({name: getattr(table, name)[tested] for name in columns})
    items = items.assign(label=words(labels)).astype(
        dict.fromkeys(("id", "speaker", "fold"), "category")
    )
    speakers = items.groupby("speaker", observed=True).indices
    replicates, rates, weights, by_speaker, decisions = {}, [], [], [], []
    for method, own in fused.items():
        predicted, gammas = own["predicted"][:, tested], own["gamma"][:, tested]
        replicates[method] = np.array([resampling.means(row != labels) for row in predicted])
        for i, (noise, snr) in enumerate(named[: len(predicted)]):
            key, wrong = (method, noise, snr), predicted[i] != labels
            rates.append((*key, count, *rate(replicates[method][i])))
            by_speaker += [(*key, s, len(at), 100 * wrong[at].mean()) for s, at in speakers.items()]
            decisions.append(
                items.assign(**dict(zip(KEYS, key, strict=True)), predicted=words(predicted[i]))
            )
            if np.isfinite(gammas[i]).all():
                weights.append((*key, gammas[i].mean(), *np.percentile(gammas[i], [25, 75])))
    taus = []
    if sweep:
        chosen = [Archive(path)["tau"] for path in sweep["chosen"]]
        for tau, path in zip(sweep["taus"], sweep["scores"], strict=True):
            wrong = Archive(path)["scores"][tested].argmax(axis=1) != labels
            taus.append((tau, *rate(resampling.means(wrong)), chosen.count(tau)))
    predictions = pd.concat(decisions)
    confusions = predictions.groupby(["method", "label", "predicted"], observed=True).size()
    audio = "audio" if "audio" in methods else None
    tables = {
        "error_rates": pd.DataFrame(rates, columns=[*KEYS, "tokens", "error", *BOUNDS]),
        "speakers": pd.DataFrame(by_speaker, columns=[*KEYS, "speaker", "tokens", "error"]),
        "weights": pd.DataFrame(weights, columns=[*KEYS, "gamma", "quartile_low", "quartile_high"]),
        "tau": pd.DataFrame(taus, columns=["tau", "error", *BOUNDS, "folds_chosen"]),
        "confusions": confusions.reset_index(name="count"),
        "excluded": pd.DataFrame((left_out | table.faults).items(), columns=["id", "reason"]),
        **compare(replicates, named, resampling, items=count, audio=audio),
    }
    with bundle.writing(output) as files:
        bundle.add_tables(files, "recognition", tables)
        with files.open("recognition/predictions.csv", "w", force_zip64=True) as file:
            for number, part in enumerate(decisions):
                file.write(bundle.as_csv(part, header=not number).encode())
        files.writestr("recognition/predictions.parquet", predictions.to_parquet(index=False))
