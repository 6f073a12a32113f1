"""Starting Snakemake on the packaged workflow, in this process."""

import os
import sys
from pathlib import Path

from avf.errors import AvfError


def bundled(name: str) -> Path:
    """A workflow file: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return (package / "bundled" if (package / "bundled").exists() else package.parent) / name


def _with_our_profile(options: list[str]) -> list[str]:
    words = [w for o in options for w in (o.split("=", 1) if o.startswith("--profile=") else [o])]
    ours = str(bundled("workflow/profiles/slurm"))
    return [
        ours if (before, word) == ("--profile", "slurm") else word
        for before, word in zip(["", *words], words, strict=False)
    ]


def run_workflow(config: Path, output: Path | None, options: list[str]) -> bool:
    from avf.config_file import ConfigFile
    from avf.planning.folder import cluster_prefix, work_folder
    from avf.terminal import SnakemakeDigest

    output = Path(ConfigFile(config, output).config.output)
    os.environ |= {"AVF_CONFIG": str(config.absolute()), "AVF_OUTPUT": str(output)}
    work = work_folder(output)

    from snakemake.cli import args_to_api, parse_args
    from snakemake.logging import logger
    from snakemake.utils import available_cpu_count

    parser, arguments = parse_args(
        [
            *("--snakefile", str(bundled("Snakefile")), "--directory", str(work)),
            *("--rerun-triggers", "mtime", "--drop-metadata", "--scheduler", "greedy"),
            *("--slurm-jobname-prefix", cluster_prefix(work), "--workflow-profile", "none"),
            *_with_our_profile(options),
        ]
    )
    if arguments.configfile or arguments.directory != work:
        raise AvfError("give the config as the first argument, and the folder with --output")
    if arguments.cores is None and arguments.jobs is None:
        arguments.cores = available_cpu_count()
    plain = not (arguments.dryrun or arguments.verbose or arguments.printshellcmds)
    digest = SnakemakeDigest(local=arguments.executor in (None, "local"))
    if plain:
        logger.addFilter(digest)
    succeeded = args_to_api(arguments, parser)
    partial = arguments.dryrun or arguments.dag or arguments.rulegraph or arguments.until
    if succeeded and not partial and (output / "report.html").exists():
        if plain and not digest.jobs_done:
            print("Nothing to be done: all results are up to date.", file=sys.stderr)
        print(f"Report: {output / 'report.html'}")
    return bool(succeeded)
