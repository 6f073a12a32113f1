"""When so many clips are faulty that results on the rest would mislead."""

from collections.abc import Mapping

from avf.errors import AvfError


def require_few_faults(faults: Mapping[str, str], rows: int) -> None:
    if 10 * len(faults) > rows:
        raise AvfError(
            *(f"{name}: {reason}" for name, reason in sorted(faults.items())),
            f"{len(faults)} of {rows} clips cannot be used, which is more than a tenth; "
            "mend them or take them out of the manifest",
        )
