"""Where Snakemake would take a stale file for a current one, and how that is prevented.

It trusts an output that has no record, and does not miss an output whose job failed as long as
what was made from it before is there. So each job has one more input, which is written anew by
every run. It is `ancient` for a job that is known to be done, and makes any other run again.
"""

import os
from collections.abc import Iterable
from typing import Any

from snakemake.io import IOFile, ancient

from avf.pipeline import WORK
from avf.pipeline.result_files import REPORT_FOLDERS, is_intact, read_ledger

THIS_RUN = f"{WORK}/this-run"


class Vouching:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    def _is_recorded(self, path: str, rule: Any) -> bool:
        record = self._workflow.persistence.metadata(IOFile(path, rule))
        if record is None or not os.path.exists(path):
            return False
        # A copy or a touch must not change which file counts as the newer.
        if abs(os.path.getmtime(path) - record.endtime) > 0.001:
            os.utime(path, (record.endtime, record.endtime))
        return True

    def _are_as_written(self, outputs: Iterable[str]) -> bool:
        if not (results := [path for path in outputs if not path.startswith(WORK)]):
            return True
        ledger = read_ledger()
        if "report.html" in results:
            results += [name for name in ledger if name.startswith(REPORT_FOLDERS)]
        return all(is_intact(name, ledger) for name in results)

    def last_input(self, rule: Any, outputs: list[str]) -> str:
        recorded = [self._is_recorded(path, rule) for path in outputs]
        return ancient(THIS_RUN) if all(recorded) and self._are_as_written(outputs) else THIS_RUN
