"""Everything left out of the prominence study. No classifier waits for this job."""

from pathlib import Path

from avf import archive
from avf.corpus.exclusions import require_few_faults
from avf.errors import AvfError


def run(output: Path, words: list[str], faults: dict[str, str], rows: int) -> None:
    left_out: dict[str, str] = {}
    count = 0
    for stored in map(archive.Archive, words):
        faults |= stored["faults"]
        left_out |= stored["left_out"]
        count += len(stored.field("table", "id"))
    require_few_faults(faults, rows)
    if not count:
        raise AvfError(*sorted(set(left_out.values())), "no speaker is left")
    archive.save(output, {"excluded": faults | left_out})
