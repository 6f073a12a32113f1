"""The table of tokens: which word was said where, and in which fold."""

from pathlib import Path
from typing import Any

from avf import archive
from avf.corpus.exclusions import require_few_faults
from avf.errors import AvfError
from avf.evaluation.splits import untrainable
from avf.recognition.sources import padded_span
from avf.steps.survey import Trace, survey
from avf.steps.usable import usable

COLUMNS = ("id", "speaker", "unit", "fold", "label", "start", "end", "span")


def run(
    output: Path,
    speakers: dict[str, dict[str, Any]],
    vocabulary: list[str],
    folds: list[str],
    padding: float,
    faults: dict[str, str],
    rows: int,
    needs_sound: bool,
    band: float | None,
) -> None:
    clips, traces = [], []
    for speaker, own in speakers.items():
        for clip, words, records in usable(
            own["clips"], own["media"], faults, needs_sound=needs_sound
        ):
            spans = [(word.start, word.end) for word in words]
            within: tuple[float, float] = (0, clip["duration"])
            if not words and "sound" in records:
                spans, within = [records["sound"]["token"]], records["sound"]["recorded"]
            clips.append((speaker, clip, spans or [within], within))
            traces.append(Trace.of(clip, words, records, heard=needs_sound))
    band, odd = survey(traces, band)
    faults |= odd
    tokens = []
    for speaker, clip, spans, within in clips:
        origin = clip["start"]
        for label, (start, end) in zip(clip["labels"], spans, strict=True):
            if label is not None and clip["id"] not in odd:
                times = round(origin + start, 4), round(origin + end, 4)
                span = padded_span(start, end, padding, within)
                tokens.append(
                    (clip["id"], speaker, clip["unit"], clip["fold"], label, *times, span)
                )
    require_few_faults(faults, rows)
    table = dict(zip(COLUMNS, zip(*tokens, strict=True), strict=True))
    if problems := untrainable(vocabulary, table["label"], table["fold"], folds):
        raise AvfError(*(f"{name}: {why}" for name, why in faults.items()), *problems)
    voiced = 2 * sum(trace.kind == "voiced" for trace in traces) > len(traces)
    design = {"table": table, "vocabulary": vocabulary, "folds": folds}
    archive.save(output, {**design, "faults": faults, "band": band, "voiced": voiced})
