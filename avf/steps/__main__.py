"""`python -m avf.steps SPEC OUTPUT LOG` runs one job: its step's `run(output, **arguments)`."""

import json
import os
import resource
import sys
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from avf.errors import AvfError


def _end_with_parent(parent: int) -> None:
    """A killed run must not leave its jobs behind."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def main(spec_path: Path, output: Path, log: Path) -> int:
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    spec = json.loads(spec_path.read_text(encoding="utf-8"))
    details = message = ""
    try:
        step = import_module(f"avf.steps.{spec['step']}")
        starting = time.process_time()
        step.run(output, **spec["arguments"])
        # Linux counts in kilobytes, macOS in bytes.
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak_mb = peak >> (20 if sys.platform == "darwin" else 10)
        details = json.dumps(
            {"start_s": starting, "cpu_s": time.process_time(), "peak_mb": peak_mb}
        )
    except KeyboardInterrupt:
        return 130
    except (AvfError, OSError, MemoryError) as error:
        message = details = str(error) or "out of memory"
    except Exception as error:
        details = traceback.format_exc()
        message = f"{type(error).__name__}: {error}\nThis is a fault in avf; see {log.absolute()}"
    if message:
        print(f"Error in {output.parent}:\n{message}", file=sys.stderr)
    with suppress(OSError):  # the disk may be full
        log.write_text(details + "\n", encoding="utf-8")
    return 1 if message else 0


if __name__ == "__main__":
    status = main(*map(Path, sys.argv[1:]))
    sys.stderr.flush()
    os._exit(status)  # all files are closed, and tearing down the libraries takes a while
