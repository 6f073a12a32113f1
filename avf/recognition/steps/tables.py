"""The recognition study's result tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from avf import archive
from avf.conditions import Condition
from avf.evaluation.sample import Outcome, Sample
from avf.evaluation.tables import BOUNDS, KEYS, rate_in_percent, shared_tables
from avf.pipeline.result_files import replacing
from avf.pipeline.tables import csv_table, write_tables
from avf.recognition.steps.records import Decisions, Scores
from avf.recognition.steps.train import TrainedStream
from avf.recognition.tokens import Tokens
from avf.studies import RECOGNITION


def _outcome(wrong: np.ndarray, sample: Sample) -> Outcome:
    speaker = sample.resampling.speaker
    by_speaker = 100 * (np.bincount(speaker, wrong) / np.bincount(speaker))
    return Outcome(sample.resampling.means(wrong), {}, {"error": by_speaker})


def _token_columns(tokens: Tokens, tested: np.ndarray) -> pd.DataFrame:
    items = tokens.items.select(tested)
    starts, ends = items.times()
    columns = {
        "id": pd.Categorical(items.id),
        "speaker": pd.Categorical(items.speaker),
        "start": starts,
        "end": ends,
        "fold": pd.Categorical(items.fold),
        "label": pd.Categorical.from_codes(items.label, tokens.vocabulary),
    }
    return pd.DataFrame(columns)


def _tau_table(
    taus: list[int], wrong: list[np.ndarray], chosen: list[Path], sample: Sample
) -> pd.DataFrame:
    choices = [archive.load(path, TrainedStream).reach for path in chosen]
    rows = [
        (tau, *rate_in_percent(sample.resampling.means(errors), sample), choices.count(tau))
        for tau, errors in zip(taus, wrong, strict=True)
    ]
    return pd.DataFrame(rows, columns=["tau", "error", *BOUNDS, "folds_chosen"])


def run(
    output: dict[str, Path],
    *,
    tokens: Path,
    decisions: list[Path],
    tau_scores: list[Path],
    tau_choices: list[Path],
    methods: list[str],
    audio_forms: dict[str, str],
    conditions: list[Condition],
    taus: list[int],
    seed: int,
) -> None:
    table = archive.load(tokens, Tokens)
    tested = np.isin(table.items.fold, table.folds)
    labels, token_columns = table.labels[tested], _token_columns(table, tested)
    sample = Sample.of(table.items.select(tested), int(tested.sum()), seed)
    outcomes: dict[str, list[Outcome]] = {method: [] for method in methods}
    weights, parts = [], []
    for method, path in zip(methods, decisions, strict=True):
        decided = archive.load(path, Decisions)
        each = zip(
            conditions, decided.predicted[:, tested], decided.weights[:, tested], strict=False
        )
        for (noise, snr, degradation), predicted, gamma in each:
            outcomes[method].append(_outcome(predicted != labels, sample))
            words = pd.Categorical.from_codes(predicted, table.vocabulary)
            key = {"method": method, "noise": noise, "snr": snr}
            parts.append(token_columns.assign(**key, predicted=words, degradation=degradation))
            if np.isfinite(gamma).all():
                quartiles = np.percentile(gamma, [25, 75])
                weights.append((method, noise, snr, degradation, gamma.mean(), *quartiles))
    predictions = pd.concat(parts)
    confusions = predictions.groupby(["method", "label", "predicted"], observed=True).size()
    wrong_by_tau = [
        archive.load(path, Scores).values[tested].argmax(axis=1) != labels for path in tau_scores
    ]
    with replacing(output["predictions_csv"]) as unfinished, unfinished.open("wb") as file:
        for number, part in enumerate(parts):
            file.write(csv_table(part, header=number == 0).encode())
    with replacing(output["predictions_parquet"]) as unfinished:
        predictions.to_parquet(unfinished, index=False)
    tables = {
        "weights": pd.DataFrame(weights, columns=[*KEYS, "gamma", "quartile_low", "quartile_high"]),
        "tau": _tau_table(taus, wrong_by_tau, tau_choices, sample),
        "confusions": confusions.reset_index(name="count"),
    }
    tables |= shared_tables(RECOGNITION.metric, outcomes, conditions, sample, audio_forms)
    write_tables(output, tables)
