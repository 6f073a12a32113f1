"""The band of the prominence study, and all that is left out. No classifier waits for this job."""

from pathlib import Path

from avf import archive
from avf.corpus.exclusions import require_few_faults
from avf.errors import AvfError
from avf.steps.survey import Trace, mixed_bands, survey


def run(
    output: Path, words: dict[str, str], faults: dict[str, str], rows: int, band: float | None
) -> None:
    """`words` has each speaker's table."""
    left_out: dict[str, str] = {}
    count, traces, bands = 0, [], {}
    for speaker, path in words.items():
        stored = archive.Archive(path)
        faults |= stored["faults"]
        left_out |= stored["left_out"]
        count += len(stored.field("table", "id"))
        traces += [Trace.restore(trace) for trace in stored["traces"]]
        if stored["band"]:
            bands[speaker] = stored["band"]
    band, _ = survey(traces, band)
    if len(set(bands.values())) > 1:
        raise AvfError(mixed_bands(bands, "speakers"))
    require_few_faults(faults, rows)
    if not count:
        raise AvfError(*sorted(set(left_out.values())), "no speaker is left")
    archive.save(output, {"excluded": faults | left_out, "band": band})
