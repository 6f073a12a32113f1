"""Where Snakemake would take a stale file for a current one, and how that is prevented.

It trusts an output that has no record, and does not miss an output whose job failed as long as
what was made from it before is there. So each job has one more input, which is written anew by
every run. It is `ancient` for a job that is known to be done, and makes any other run again.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from snakemake.io import IOFile, ancient

from avf.pipeline import WORK
from avf.pipeline.result_files import REPORT_FOLDERS, is_intact, read_ledger

THIS_RUN = f"{WORK}/this-run"


class Vouching:
    def __init__(self, workflow: Any) -> None:
        self._workflow, self._has_restored_all = workflow, False

    def _recorded_date(self, path: str, rule: Any) -> float | None:
        record = self._workflow.persistence.metadata(IOFile(path, rule))
        return record.endtime if record and os.path.exists(path) else None

    def _restore_all_dates(self, rule: Any) -> None:
        """After a copy of the folder, the outputs of the user's rules need theirs too."""
        self._has_restored_all = True
        for path in map(str, Path().rglob("*")):
            if not path.startswith(".snakemake") and (date := self._recorded_date(path, rule)):
                os.utime(path, (date, date))

    def _is_recorded(self, path: str, rule: Any) -> bool:
        date = self._recorded_date(path, rule)
        # A copy or a touch must not change which file counts as the newer.
        if date and abs(os.path.getmtime(path) - date) > 0.001:
            os.utime(path, (date, date))
            if path.startswith(WORK) and not self._has_restored_all:
                self._restore_all_dates(rule)
        return date is not None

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
