"""The prominence study's result tables."""

from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from avf.archive import Archive
from avf.evaluation.comparisons import BOUNDS, Condition, compare, named_conditions, percent
from avf.evaluation.intervals import rate_interval
from avf.steps import bundle
from avf.steps.prominence.pools import TestRows

KEYS = ["method", "noise", "snr"]


def _record(stored: Archive, condition: int) -> str:
    """A method that noise cannot affect has one record for all conditions."""
    return str(min(condition, len(stored) - 1))


def _summaries(stored: Archive, conditions: list[Condition]) -> list[dict[str, Any]]:
    """The figures in each condition, without the scores."""
    fields = ("auc", "eers", "roc", "speakers", "weight")
    names = (_record(stored, number) for number in range(len(conditions)))
    return [{field: stored.field(name, field) for field in fields} for name in names]


def _write_scores(
    file: IO[bytes],
    rows: TestRows,
    methods: dict[str, Archive],
    conditions: dict[str, list[Condition]],
) -> None:
    """One row group at a time: the whole table can have tens of millions of rows."""
    words, count = rows.words, len(rows.word)

    def text(values: Any, indices: np.ndarray) -> pa.Array:
        return pa.array(values, pa.string()).dictionary_encode().take(indices)

    shared = {
        "id": text(words.id, rows.word),
        "speaker": text(words.speaker, rows.word),
        "word_index": words.index[rows.word].astype(np.int32),
        "word": text(words.word, rows.word),
        "label": rows.label.astype(np.int32),
        "repeat": rows.repeat.astype(np.int32),
    }
    writer, same = None, np.zeros(count, np.int32)
    for method, stored in methods.items():
        for number, (noise, snr) in enumerate(conditions[method]):
            key = {"method": text([method], same), "noise": text([noise], same), "snr": same + snr}
            part = pa.table(
                shared | key | {"score": stored.field(_record(stored, number), "scores")}
            )
            # Without Arrow's own schema, readers get plain text columns and not categories.
            writer = writer or pq.ParquetWriter(
                file,
                part.schema,
                use_dictionary=[*shared, *key],
                store_schema=False,
                compression="zstd",
            )
            writer.write_table(part)
    assert writer
    writer.close()


def run(
    output: Path,
    pools: list[dict[str, Any]],
    methods: dict[str, str],
    features: dict[str, str],
    conditions: list[list[Any]],
    clean_only: list[str],
    census: str,
    left_out: dict[str, str],
    kappa: list[list[Any]],
    seed: int,
) -> None:
    rows, named = TestRows(pools, seed), named_conditions(conditions)
    distinct = np.unique(rows.word)
    prominent = max(int(rows.words.label[distinct].sum()), 1)
    counts = np.unique(list(rows.words.speaker[distinct]), return_counts=True)[1]
    stored = {name: Archive(path) for name, path in methods.items()}
    tested_in = {name: named[:1] if name in clean_only else named for name in methods}

    def figures_of(summary: dict[str, Any]) -> tuple[float, ...]:
        eer = percent(rate_interval(summary["eers"], rows.resampling, prominent))
        return len(distinct), summary["auc"], *eer

    replicates: dict[str, np.ndarray] = {}
    detection, curves, by_speaker, weights = [], [], [], []
    for name, own in stored.items():
        summaries = _summaries(own, tested_in[name])
        replicates[name] = np.array([summary["eers"] for summary in summaries])
        for condition, summary in zip(tested_in[name], summaries, strict=True):
            key = (name, *condition)
            detection.append((*key, *figures_of(summary)))
            curves += [(*key, *percent(point)) for point in summary["roc"]]
            each = zip(rows.speakers, counts, summary["speakers"], strict=True)
            by_speaker += [(*key, s, n, auc, 100 * rate) for s, n, (auc, rate) in each]
            if np.isfinite(summary["weight"]):
                weights.append((*key, summary["weight"]))
    singles = [
        (name, *condition, *figures_of(summary))
        for name, path in features.items()
        for condition, summary in zip(named, _summaries(Archive(path), named), strict=True)
    ]
    audio = next((m for m in ("audio_fldf_extended", "audio_ff") if m in methods), None)
    figures = ["words", "auc", "eer", *BOUNDS]
    excluded = left_out | Archive(census)["excluded"]
    tables = {
        "detection": pd.DataFrame(detection, columns=[*KEYS, *figures]),
        "features": pd.DataFrame(singles, columns=["feature", *KEYS[1:], *figures]),
        "roc": pd.DataFrame(curves, columns=[*KEYS, "false_alarm", "hit"]),
        "speakers": pd.DataFrame(by_speaker, columns=[*KEYS, "speaker", *figures[:3]]),
        "weights": pd.DataFrame(weights, columns=[*KEYS, "lambda"]),
        "kappa": pd.DataFrame(kappa, columns=["speaker", "kappa", "prominent_from", "kept"]),
        "excluded": pd.DataFrame(excluded.items(), columns=["id", "reason"]),
        **compare(replicates, named, rows.resampling, items=prominent, audio=audio),
    }
    with bundle.writing(output) as files:
        bundle.add_tables(files, "prominence", tables)
        with files.open("prominence/scores.parquet", "w", force_zip64=True) as file:
            _write_scores(file, rows, stored, tested_in)
