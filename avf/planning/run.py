"""What the Snakefile asks: where to work, and which files to make."""

import os
import shlex
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from avf.config_file import ConfigFile
from avf.errors import AvfError
from avf.planning import folder
from avf.planning.facts import Facts
from avf.planning.jobs import Plan
from avf.planning.whole import check_corpora, plan_demos, plan_studies
from avf.steps.publish import is_published, require_ours
from avf.terminal import describe_error, note_corpus

# Keeps glibc from handing each large temporary array back to the kernel.
ALLOCATOR = "MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_MMAP_THRESHOLD_=33554432"


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback."""
    try:
        yield
    except (AvfError, OSError) as error:
        print(describe_error(error), file=sys.stderr)
        raise SystemExit(1) from None


def _cache_folder(work: Path) -> Path:
    """One per machine: numba's cache races on shared disks and fails in read-only installs."""
    cache = platformdirs.user_cache_path("avf")
    existing = next(path for path in (cache, *cache.parents) if path.exists())
    return (cache if os.access(existing, os.W_OK) else work / "cache").absolute()


class Run:
    def __init__(self, workflow: Any) -> None:
        self.plan, self._target = Plan(), ""
        self._workflow = workflow
        with _plain_errors():
            if workflow.config_settings.config:
                raise AvfError(
                    "settings come from the config file alone; --config is not supported"
                )
            if workflow.remote_exec and "AVF_WORK" in os.environ:
                self.work = Path(os.environ["AVF_WORK"])
                return
            given = [os.environ.get("AVF_CONFIG"), *workflow.overwrite_configfiles, "config.yaml"]
            output = os.environ.get("AVF_OUTPUT")
            path = Path(next(filter(None, given))).absolute()
            self.file = ConfigFile(path, Path(output) if output else None)
            require_ours(Path(self.file.config.output))
            self.work = folder.work_folder(Path(self.file.config.output))
            os.environ["AVF_WORK"] = str(self.work)
            if not (workflow.remote_exec or workflow.output_settings.dryrun):
                folder.take_over(self.work)
            self.demos = plan_demos(self.plan, self.file)
            self.plan.write_specs(self.work)

    def command(self) -> str:
        """The start of every job's shell command."""
        python, setup = shlex.quote(sys.executable), [ALLOCATOR, "OPENCV_FOR_THREADS_NUM=1"]
        if any(m.name == "CONDA" for m in self._workflow.deployment_settings.deployment_method):
            # The environment brings the libraries; avf itself is the copy that plans the run.
            link = self.work / "code" / "avf"
            if not self._workflow.remote_exec:
                link.parent.mkdir(exist_ok=True)
                link.unlink(missing_ok=True)
                link.symlink_to(Path(__file__).parents[1])
            python, setup = "python", [*setup, "PYTHONPATH=code"]
        if "NUMBA_CACHE_DIR" not in os.environ:
            cache = _cache_folder(self.work) / f"numba-{socket.gethostname()}"
            setup.append(f"NUMBA_CACHE_DIR={shlex.quote(str(cache))}")
        return f"exec env {' '.join(setup)} {python} -m avf.steps"

    def targets(self, await_demo: Callable[..., Any]) -> list[str]:
        """The last job's output. The demo corpora must be there before the rest can be planned."""
        manifests = {name: self.work / job.output for name, job in self.demos.items()}
        if missing := [name for name, path in manifests.items() if not path.exists()]:
            await_demo(study=missing[0], key=self.demos[missing[0]].key)
        if not self._target:
            with _plain_errors():
                facts = Facts(self.work / "facts.json")
                corpora = check_corpora(self.file, facts, manifests)
                try:
                    self._target = plan_studies(self.plan, self.file, facts, corpora).output
                finally:
                    facts.save()
                for corpus in corpora:
                    note_corpus(corpus.notes, corpus.faults | corpus.left_out)
                self.plan.write_specs(self.work)
                marker = self.work / self._target
                if marker.exists() and not is_published(marker, self.work.parent):
                    marker.unlink()
        return [self._target]

    def start(self) -> None:
        if not self._workflow.local_exec:
            (self.work / folder.ON_CLUSTER).touch()

    def finish(self) -> None:
        (self.work / folder.ON_CLUSTER).unlink(missing_ok=True)
        if self._target and (self.work / self._target).exists():
            folder.prune(self.work, self.plan.jobs)
