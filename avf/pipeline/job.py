"""`python -m avf.pipeline.job LOG` runs one job. Its step and arguments are JSON on stdin."""

import gc
import json
import os
import resource
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from types import NoneType
from typing import Any, get_args, get_type_hints

from avf.errors import AvfError
from avf.parts import parts_in
from avf.pipeline import CODE_DIGESTS
from avf.pipeline.code import require_same_code
from avf.progress import reporting
from avf.records import restore


def _end_with_run(snakemake: int) -> None:
    """A killed run must not leave jobs behind that write into the next one's files."""
    parent = os.getppid()  # a shell may stand between the two
    with suppress(OSError):
        while os.getppid() == parent:
            os.kill(snakemake, 0)  # only asks whether it is there
            time.sleep(0.2)
    os._exit(1)


def typed_arguments(run: Callable[..., None], arguments: dict[str, Any]) -> dict[str, Any]:
    """As `run`'s annotations have them. A rule gives one file, or none, as a list too."""
    hints, typed = get_type_hints(run), {}
    for name, value in arguments.items():
        takes_one_file = hints[name] is Path or set(get_args(hints[name])) == {Path, NoneType}
        if takes_one_file and isinstance(value, list):
            (value,) = value or [None]
        typed[name] = restore(hints[name], value)
    return typed


def _run(step: str, arguments: dict[str, Any]) -> str:
    """Returns the line for the log."""
    began = time.time()
    gc.disable()  # an import makes many objects that stay
    run = import_module(step).run
    gc.freeze()
    gc.enable()
    starting = time.process_time()
    typed = typed_arguments(run, arguments)
    with ExitStack() as reading:
        for part in parts_in(typed):
            for file in part.own.files if part.own else ():
                reading.enter_context(file.unchanged())
        run(**typed)
    require_same_code(json.loads(Path(CODE_DIGESTS).read_bytes()), since=began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak >> (20 if sys.platform == "darwin" else 10)  # of bytes there, else kilobytes
    return json.dumps({"start_s": starting, "cpu_s": time.process_time(), "peak_mb": peak_mb})


def main(log: Path) -> int:
    job = json.load(sys.stdin)
    threading.Thread(target=_end_with_run, args=[job["started_by"]], daemon=True).start()
    details = message = ""
    try:
        with reporting(log):
            details = _run(job["step"], job["arguments"])
    except KeyboardInterrupt:
        return 130
    except (AvfError, OSError, MemoryError) as error:
        message = details = str(error) or "out of memory"
    except Exception as error:
        details = traceback.format_exc()
        message = f"{type(error).__name__}: {error}\nThis is a fault in avf; see {log.absolute()}"
    if message:
        print(f"Error in {Path(*log.parts[1:]).with_suffix('')}:\n{message}", file=sys.stderr)
    with suppress(OSError):  # the disk may be full
        log.write_text(details + "\n", encoding="utf-8")
    return 1 if message else 0


if __name__ == "__main__":
    status = main(Path(sys.argv[1]))
    sys.stderr.flush()
    os._exit(status)  # all files are closed, and tearing down the libraries takes a while
