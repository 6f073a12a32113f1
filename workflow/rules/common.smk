import json
from functools import cache

STEP = RUN.command()
ENVIRONMENT = str(Path(workflow.basedir, "envs", "avf.yaml"))


wildcard_constraints:
    key="[0-9a-f]{20}",


@cache
def spec(key):
    """The planner's word on one job, without its arguments."""
    whole = json.loads((RUN.work / "specs" / f"{key}.json").read_text(encoding="utf-8"))
    return whole["inputs"], whole["size"]


def planned_inputs(wildcards):
    # Keys say what is current, so dates must not.
    return [ancient(path) for path in spec(wildcards.key)[0]]


def scaled(base, linear=0, square=0):
    """A resource that grows with the job's size, and doubles with each retry."""

    def amount(wildcards, attempt):
        size = spec(wildcards.key)[1]
        return round((base + linear * size + square * size**2) * 2 ** (attempt - 1))

    return amount


def results(wildcards):
    return RUN.targets(checkpoints.demo_manifest.get)
