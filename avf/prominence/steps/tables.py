"""The prominence study's result tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from avf.archive import Archive
from avf.conditions import Condition
from avf.corpus.listings import Overview, SpeakerAgreement, read_listing
from avf.evaluation.sample import Outcome
from avf.evaluation.tables import KEYS, percent, rate_table, shared_tables
from avf.pipeline.result_files import replacing
from avf.pipeline.tables import write_tables
from avf.prominence.steps.tested import Detection, TestedWords
from avf.studies import PROMINENCE

TEXT = pa.dictionary(pa.int32(), pa.string())
SCORE_COLUMNS = pa.schema(
    {
        "id": TEXT,
        "speaker": TEXT,
        "word_index": pa.int32(),
        "word": TEXT,
        "label": pa.int32(),
        "repeat": pa.int32(),
        "method": TEXT,
        "noise": TEXT,
        "snr": pa.float64(),
        "score": pa.float32(),
    }
)


def _detections(path: Path, conditions: Sequence[Condition]) -> Iterator[Detection]:
    """A method that noise cannot affect has one record for all conditions."""
    stored: Archive[Detection] = Archive(path, Detection)
    return (stored[str(min(number, len(stored) - 1))] for number in range(len(conditions)))


def _text(values: Sequence[str], indices: np.ndarray) -> pa.Array:
    return pa.array(values, pa.string()).dictionary_encode().take(indices)


class _ScoreWriter:
    """One row group at a time: the whole table can have tens of millions of rows."""

    def __init__(self, path: Path, tested: TestedWords) -> None:
        words, rows = tested.words, tested.word
        self._word_columns = [
            _text(words.id.tolist(), rows),
            _text(words.speaker.tolist(), rows),
            words.index[rows],
            _text(words.word.tolist(), rows),
            words.label[rows],
            tested.repeat,
        ]
        # Without Arrow's own schema, readers get plain text columns and not categories.
        self.file = pq.ParquetWriter(
            path,
            SCORE_COLUMNS,
            use_dictionary=SCORE_COLUMNS.names[:-1],
            store_schema=False,
            compression="zstd",
        )

    def add(self, method: str, condition: Condition, scores: np.ndarray) -> None:
        first = np.zeros(len(scores), np.int32)
        key = [_text([method], first), _text([condition.noise], first), first + condition.snr]
        self.file.write_table(pa.table([*self._word_columns, *key, scores], schema=SCORE_COLUMNS))


def run(
    output: dict[str, Path],
    *,
    overview: Path,
    words: list[Path],
    splits: list[Path],
    detections: list[Path],
    cue_detections: list[Path],
    methods: list[str],
    clean_only: list[str],
    cues: list[str],
    conditions: list[Condition],
    seed: int,
) -> None:
    tested = TestedWords(words, splits, seed)
    outcomes: dict[str, list[Outcome]] = {method: [] for method in methods}
    curves, weights = [], []
    with replacing(output["scores"]) as unfinished:
        scores = _ScoreWriter(unfinished, tested)
        for method, path in zip(methods, detections, strict=True):
            tested_in = conditions[:1] if method in clean_only else conditions
            for condition, detection in zip(tested_in, _detections(path, tested_in), strict=True):
                scores.add(method, condition, detection.scores)
                outcomes[method].append(detection.outcome)
                curves += [(method, *condition, *percent(point)) for point in detection.roc]
                if np.isfinite(detection.weight):
                    weights.append((method, *condition, detection.weight))
        scores.file.close()
    of_cues = {
        cue: [detection.outcome for detection in _detections(path, conditions)]
        for cue, path in zip(cues, cue_detections, strict=True)
    }
    features = rate_table(PROMINENCE.metric, of_cues, conditions, tested.sample)
    agreement = read_listing(overview, Overview).agreement
    tables = {
        "features": features.rename(columns={"method": "feature"}),
        "roc": pd.DataFrame(curves, columns=[*KEYS, "false_alarm", "hit"]),
        "weights": pd.DataFrame(weights, columns=[*KEYS, "lambda"]),
        "kappa": pd.DataFrame(agreement, columns=SpeakerAgreement._fields),
    }
    write_tables(output, tables | shared_tables(PROMINENCE, outcomes, conditions, tested.sample))
