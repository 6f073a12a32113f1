"""The prominence study's result tables."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from avf.archive import Archive
from avf.conditions import CLEAN, UNDEGRADED, Condition
from avf.corpus.listings import Overview, SpeakerAgreement, read_listing
from avf.evaluation.sample import Outcome, Sample
from avf.evaluation.tables import BOUNDS, KEYS, percent, rate_in_percent, rate_table, shared_tables
from avf.pipeline.long_table import TEXT, long_table, text_column
from avf.pipeline.tables import write_tables
from avf.prominence.steps.tested import Detection, TestedWords
from avf.studies import PROMINENCE

SUMMARY_COLUMNS = ["method", "speech", "auc", "auc_low", "auc_high", "eer", *BOUNDS]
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
        "degradation": TEXT,
    }
)


def _detections(path: Path) -> Iterator[Detection]:
    """In the order of the conditions."""
    stored: Archive[Detection] = Archive(path, Detection)
    return (stored[str(number)] for number in range(len(stored)))


def _word_columns(tested: TestedWords) -> dict[str, object]:
    words, rows = tested.words, tested.word
    return {
        "id": text_column(words.id.tolist(), rows),
        "speaker": text_column(words.speaker.tolist(), rows),
        "word_index": words.index[rows],
        "word": text_column(words.word.tolist(), rows),
        "label": words.label[rows],
        "repeat": tested.repeat,
    }


def _summary(
    method: str, path: Path, conditions: list[Condition], sample: Sample
) -> Iterator[tuple[object, ...]]:
    """As in the paper's table: on clean speech, and as the mean over the noisy conditions."""
    parts = defaultdict(list)
    for condition, detection in zip(conditions, _detections(path), strict=False):
        if condition.degradation == UNDEGRADED:
            speech = "clean" if condition == CLEAN else "noisy"
            parts[speech].append([detection.areas, detection.outcome.replicates])
    for speech, replicates in parts.items():
        areas, eers = np.mean(replicates, axis=0)
        auc, high, low = 1 - np.array(rate_in_percent(1 - areas, sample)) / 100
        yield method, speech, auc, low, high, *rate_in_percent(eers, sample)


def run(
    output: dict[str, Path],
    *,
    overview: Path,
    words: list[Path],
    splits: list[Path],
    detections: list[Path],
    cue_detections: list[Path],
    methods: list[str],
    audio_forms: dict[str, str],
    cues: list[str],
    conditions: list[Condition],
    seed: int,
) -> None:
    tested = TestedWords(words, splits, seed)
    outcomes: dict[str, list[Outcome]] = {method: [] for method in methods}
    curves, weights = [], []
    with long_table(output["scores"], SCORE_COLUMNS, _word_columns(tested)) as add_scores:
        for method, path in zip(methods, detections, strict=True):
            for condition, detection in zip(conditions, _detections(path), strict=False):
                add_scores({"method": method, **condition._asdict()}, detection.scores)
                outcomes[method].append(detection.outcome)
                curves += [(method, *condition, *percent(point)) for point in detection.roc]
                if np.isfinite(detection.weight):
                    weights.append((method, *condition, detection.weight))
    of_cues = {
        cue: [detection.outcome for detection in _detections(path)]
        for cue, path in zip(cues, cue_detections, strict=True)
    }
    features = rate_table(PROMINENCE.metric, of_cues, conditions, tested.sample)
    agreement = read_listing(overview, Overview).agreement
    summary = [
        row
        for method, path in zip(methods, detections, strict=True)
        for row in _summary(method, path, conditions, tested.sample)
    ]
    tables = {
        "summary": pd.DataFrame(summary, columns=SUMMARY_COLUMNS),
        "features": features.rename(columns={"method": "feature"}),
        "roc": pd.DataFrame(curves, columns=[*KEYS, "false_alarm", "hit"]),
        "weights": pd.DataFrame(weights, columns=[*KEYS, "lambda"]),
        "kappa": pd.DataFrame(agreement, columns=SpeakerAgreement._fields),
    }
    tables |= shared_tables(PROMINENCE.metric, outcomes, conditions, tested.sample, audio_forms)
    write_tables(output, tables)
