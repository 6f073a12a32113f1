"""Starting Snakemake on the packaged workflow, in this process."""

import io
import logging
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stderr
from pathlib import Path

from snakemake.cli import args_to_api, parse_args, parse_config
from snakemake.logging import logger
from snakemake.settings.types import RerunTrigger
from snakemake.utils import available_cpu_count

from avf.config_file import ConfigFile
from avf.errors import AvfError
from avf.files import read_text, write_text
from avf.pipeline import bundled, cluster, folder
from avf.pipeline.reruns import THIS_RUN
from avf.pipeline.result_files import require_ours
from avf.report import FINDINGS
from avf.run_display import Plan, RunProgress, SnakemakeDigest


def _with_our_profile(options: list[str]) -> list[str]:
    """`--profile slurm` stands for the one that comes with avf."""
    words: list[str] = []
    for option in options:
        words += option.split("=", 1) if option.startswith("--profile=") else [option]
        if words[-2:] == ["--profile", "slurm"]:
            words[-1] = str(bundled("workflow/profiles/slurm"))
    if str(bundled("workflow/profiles/slurm")) not in words:
        return words
    wait = cluster.safe_first_wait()
    return words if wait is None else [f"--slurm-init-seconds-before-status-checks={wait}", *words]


def _parse(options: list[str]) -> tuple[ArgumentParser, Namespace]:
    ours = ["--snakefile", bundled("Snakefile"), "--workflow-profile", bundled("profiles/default")]
    said = io.StringIO()
    try:
        with redirect_stderr(said):  # Snakemake announces the profiles
            return parse_args([*map(str, ours), *_with_our_profile(options)])
    except SystemExit:
        sys.stderr.write(said.getvalue())
        raise


def _output_folder(config: Path, output: Path | None, arguments: Namespace) -> Path:
    """Checked and made here, where a refusal or a full disk ends in one plain line."""
    if arguments.configfile or arguments.directory:
        raise AvfError("give the config as the first argument, and the folder with --output")
    if arguments.delete_all_output:
        raise AvfError("--delete-all-output would take models and your edits; use --forceall")
    try:
        overrides = parse_config(arguments.config)
    except ValueError:
        raise AvfError(
            "--config takes key=value, such as seed=1 or 'recognition={mixtures: 5}', "
            "and targets go before it"
        ) from None
    output = Path(ConfigFile(config, output, overrides).config.output)
    require_ours(output)
    folder.make_work_folder(output)
    write_text(output / THIS_RUN, "starting")
    return output


def _within(output: Path, target: str) -> str:
    """A path that leads into the output folder from outside, as tab completion gives, will do."""
    path = Path(target).resolve()
    is_from_outside = Path(target).is_absolute() or not Path.cwd().is_relative_to(output)
    if is_from_outside and output in path.parents:
        return str(path.relative_to(output))
    return target


def _print_results(output: Path, targets: list[str]) -> None:
    for target in (target for target in targets if (output / target).is_file()):
        print(output / target)
    if not targets and (output / "report.html").exists():
        if (output / FINDINGS).exists():
            print(read_text(output / FINDINGS))
        print(f"Report: {output / 'report.html'}")


def run_workflow(config: Path, output: Path | None, options: list[str]) -> bool:
    parser, arguments = _parse(options)
    output = _output_folder(config, output, arguments)
    os.environ.update(AVF_CONFIG=str(config.absolute()), AVF_OUTPUT=str(output))
    arguments.directory = output
    needed = {RerunTrigger.MTIME, RerunTrigger.PARAMS, RerunTrigger.INPUT}
    arguments.rerun_triggers = {*arguments.rerun_triggers, *needed}
    arguments.targets = [_within(output, target) for target in arguments.targets]
    arguments.slurm_jobname_prefix = cluster.job_prefix(output)
    if arguments.cores is None and arguments.jobs is None:
        arguments.cores = available_cpu_count()
    is_plain = not (arguments.verbose or arguments.printshellcmds)
    progress, plan = RunProgress(output), Plan()
    is_local = arguments.executor in (None, "local")
    digest = SnakemakeDigest(plan if arguments.dryrun else progress, local=is_local)
    if is_plain:
        logger.addFilter(digest)
        logging.raiseExceptions = False  # a log on a full disk is not worth a traceback
    with progress.ticking():
        if not args_to_api(arguments, parser):
            return False
    if is_plain and digest.found_nothing_to_do:
        asked_for = "the targets" if arguments.targets else "all results"
        print(f"Nothing to be done: {asked_for} are up to date.", file=sys.stderr)
    elif is_plain and arguments.dryrun and plan.counts:
        print(plan.table())
    only_tells = arguments.dryrun or arguments.dag or arguments.rulegraph or arguments.summary
    if not (only_tells or arguments.until):
        _print_results(output, arguments.targets)
    return True
