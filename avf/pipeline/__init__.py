"""Between Snakemake and the library: digests, the output folder, and the one entry for jobs."""

from pathlib import Path

# In the output folder, which is every job's working directory.
WORK = "avf-work"
CODE_DIGESTS = f"{WORK}/code.json"


def bundled(name: str) -> Path:
    """A workflow file: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return (package / "bundled" if (package / "bundled").exists() else package.parent) / name
