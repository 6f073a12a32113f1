"""What the Snakefile gets from avf: the checked config and corpora, and the care of the folder."""

import os
import shlex
import signal
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from snakemake.io import apply_wildcards
from snakemake.shell import shell

from avf import __version__
from avf.config import DEMO, Config
from avf.config_file import ConfigFile
from avf.corpus.listings import read_listing
from avf.demo.rows import demo_speakers
from avf.errors import AvfError
from avf.files import write_text
from avf.parts import parts_in
from avf.pipeline import WORK, bundled, cluster, command, folder, result_files
from avf.pipeline.code import Code, installed_versions, pinned_versions
from avf.pipeline.reruns import THIS_RUN, Vouching
from avf.pipeline.snapshot import (
    SNAPSHOT,
    Snapshot,
    reserve_listings,
    take_snapshot,
    write_snapshot,
)
from avf.terminal import describe_error

MAX_JOBS = 100_000


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback."""
    try:
        yield
    except (AvfError, OSError) as error:
        print(describe_error(error), file=sys.stderr)
        raise SystemExit(1) from None


def _config_file(workflow: Any) -> ConfigFile:
    """`avf run` names the config and the folder in the environment."""
    given = [os.environ.get("AVF_CONFIG"), *workflow.overwrite_configfiles, "config.yaml"]
    path, output = Path(next(filter(None, given))).absolute(), os.environ.get("AVF_OUTPUT")
    return ConfigFile(path, Path(output) if output else None, workflow.config_settings.config)


class Run:
    def __init__(self, workflow: Any) -> None:
        self._workflow, self._vouching, self._jobs = workflow, Vouching(workflow), 0
        methods = workflow.deployment_settings.deployment_method
        self._in_conda = any(method.name == "CONDA" for method in methods)
        with _plain_errors():
            if workflow.is_main_process:
                snapshot = self._begin(_config_file(workflow))
            else:
                self.output = Path(os.environ["AVF_OUTPUT_OF_RUN"])
                snapshot = read_listing(self.output / SNAPSHOT, Snapshot)
        self.config = Config.model_validate(snapshot.config)
        self.outlines, self.digests = snapshot.outlines, snapshot.digests
        self.face_model, self.aligner_model = snapshot.face_model, snapshot.aligner_model
        self.demo_speakers = {
            name: demo_speakers(settings.study, self.config)
            for name, settings in self.config.studies.items()
            if settings.corpus == DEMO
        }
        self.environment = bundled("envs/avf.yaml")
        libraries = pinned_versions(self.environment) if self._in_conda else installed_versions()
        self.code = Code(libraries)
        self.versions = {"avf": __version__, **libraries, "snakemake": version("snakemake")}
        self._python = command.python_command(self.output, in_conda=self._in_conda)

    def _begin(self, config_file: ConfigFile) -> Snapshot:
        self.output, self._config_path = Path(config_file.config.output), config_file.path
        os.environ["AVF_OUTPUT_OF_RUN"] = str(self.output)
        result_files.require_ours(self.output)
        folder.make_work_folder(self.output)
        if not (is_dry := self._workflow.output_settings.dryrun):
            folder.lock(self.output)
        folder.require_owner(self.output, config_file.path)
        write_text(self.output / THIS_RUN, uuid.uuid4().hex)
        snapshot, listings = take_snapshot(config_file)
        if is_dry:
            reserve_listings(self.output, listings)
            return snapshot
        cluster.cancel_earlier_jobs(self.output)
        folder.remove_work_named_by_digests(self.output)
        write_snapshot(self.output, snapshot, listings)
        if result_files.read_ledger(self.output):  # this run may find nothing to do
            folder.claim(self.output, config_file.path)
        if self._in_conda:
            command.link_package(self.output)
        return snapshot

    def connect(self, job: str, results: list[str]) -> None:
        """Complete the rules whose shell command is `job`. `results` are a whole run's targets."""
        self._results = [name for name in results if not name.startswith(WORK)]
        if self._workflow.is_main_process:
            with _plain_errors():
                result_files.require_ours(self.output, self._results)
        for rule in self._workflow.rules:
            if rule.shellcmd == job:
                self._connect(rule)

    @contextmanager
    def users_rules(self) -> Iterator[list[str]]:
        """Yields the files to include. They get names and wildcards of their own."""
        workflow = self._workflow
        ours = {rule.name for rule in workflow.rules}
        workflow.wildcard_constraints.clear()
        workflow.modifier.globals = dict(workflow.globals)
        yield self.config.include
        for name in {rule.name for rule in workflow.rules} - ours:
            workflow.ruleorder(name, "report_file")

    def _connect(self, rule: Any) -> None:
        step, settings = rule.params.code["step"], rule.params.get("settings", lambda _: {})

        def code_of_parts(wildcards: Mapping[str, str]) -> dict[str, str]:
            parts = parts_in(settings(wildcards))
            return {part.function: self.code.digest(part.module) for part in parts if not part.own}

        # Snakemake does not compare a param that follows from the files, such as this one.
        def shell_command(wildcards: Mapping[str, str], input: Any, output: Any) -> str:
            job = command.job_json(step, input, output, settings(wildcards))
            return f"{self._python} <<< {shlex.quote(job)}"

        def this_run(wildcards: Mapping[str, str]) -> str:
            self._count_job()
            outputs = [apply_wildcards(pattern, wildcards) for pattern in rule.output]
            return self._vouching.last_input(rule, outputs)

        rule.set_params(code_of_parts=code_of_parts, command=shell_command)
        if self._workflow.is_main_process:
            rule.set_input(after_start=this_run)

    def _count_job(self) -> None:
        self._jobs += 1
        if self._jobs > MAX_JOBS:
            sys.exit(f"Error: {self._config_path}: the grid is over the limit of {MAX_JOBS:,} jobs")

    def _stop(self, *_: object) -> None:
        """As Ctrl-C does. Snakemake's own handler waits for a lock that this thread may hold."""
        for job in list(self._workflow.scheduler.running):
            shell.terminate(job.jobid)
        raise KeyboardInterrupt

    def start(self) -> None:
        """Before the first job."""
        signal.signal(signal.SIGTERM, self._stop)
        with _plain_errors():
            if self._workflow.local_exec:
                # With a limit on the rate of jobs, each finished one wakes the scheduler every
                # second for the rest of the run.
                self._workflow.scheduler.job_rate_limiter = None
            else:
                cluster.require_lasting_status()
                (self.output / cluster.ON_CLUSTER).touch()
            folder.claim(self.output, self._config_path)
            folder.remove_unfinished_files(self.output, self._results)
            # Snakemake removes the outputs of a failed cluster job, edited or not.
            ledger = result_files.read_ledger()
            for job in self._workflow.dag.needrun_jobs():
                for name in ledger.keys() & set(job.output):
                    result_files.keep_if_edited(name, ledger[name])

    def finish(self) -> None:
        """After the last job, if none failed."""
        (self.output / cluster.ON_CLUSTER).unlink(missing_ok=True)
        ledger = result_files.read_ledger()
        wanted = {str(name) for job in self._workflow.dag.jobs for name in job.output}
        if not ("report.html" in wanted and all(name in ledger for name in self._results)):
            return  # what is left of earlier settings belongs to the report that is there
        wanted |= set(self._results)
        kept = (*result_files.REPORT_FOLDERS, "models/")
        with _plain_errors():
            result_files.remove_results(
                lambda name: name not in wanted and not name.startswith(kept)
            )
        for name in ledger.keys() - set(self._results):
            if name.startswith("models/") and name.endswith(".npz") and Path(name).exists():
                print(f"Note: {name} is an earlier run's, and stays as it is.", file=sys.stderr)
