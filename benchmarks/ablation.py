"""What each part of `robust` and of the learned methods contributes.

`python -m benchmarks.ablation RESULTS...` repeats a finished run's own jobs with one part left
out at a time, and prints the change in mean error with its paired interval, pooled over the runs
given. Give runs of one experiment that differ in their seed.
"""

import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, chdir, nullcontext
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from avf.archive import Archive
from avf.evaluation.intervals import difference_interval
from avf.evaluation.resampling import Resampling
from avf.prominence import learned
from avf.recognition import augment, robust_training
from avf.steps.prominence.pools import TestRows
from avf.steps.recognition.material import Tokens

ROBUST = ["babble", "noise that swells", "formant shifts", "moved lip crops", "reliabilities"]
LEARNED = ["the same word", "the other words", "learned weights"]


def _without(part: str) -> AbstractContextManager[Any]:
    if part in robust_training.RECIPES:
        rest = {name: own for name, own in robust_training.RECIPES.items() if name != part}
        return patch.dict(robust_training.RECIPES, rest, clear=True)
    fit_scorer = learned.fit_scorer

    def forgetful(*training: np.ndarray) -> learned.CueScorer:
        """To which every word is unseen."""
        scorer = fit_scorer(*training)
        return replace(scorer, words=np.array([""]))

    def equal_weights(inputs: np.ndarray, _: np.ndarray) -> learned.Stack:
        cues = inputs.shape[1] // 2
        return learned.Stack(np.r_[np.ones(cues), np.zeros(cues + 1)])

    replacements: dict[str, tuple[Any, str, Any]] = {
        "babble": (augment, "BABBLE_SHARE", 0),
        "noise that swells": (augment, "MOST_SWELL", 0),
        "formant shifts": (augment, "warp_spectra", lambda spectra, _: spectra),
        "moved lip crops": (augment, "moved_components", lambda components, _: components),
        "reliabilities": (robust_training, "DECAY", 1e3),
        "the same word": (learned, "fit_scorer", forgetful),
        "the other words": (learned, "OTHERS_SCALE", 0),
        "learned weights": (import_module("avf.steps.prominence.fuse"), "fit_stack", equal_weights),
    }
    return patch.object(*replacements[part]) if part in replacements else nullcontext()


def _repeat(output: str, scratch: Path, part: str) -> Path:
    """Run a job again, after those of its inputs that hold the method's own work."""
    if not (target := scratch / Path(output).name).exists():
        spec = json.loads(Path("specs", target.stem + ".json").read_text())
        text = json.dumps(spec["arguments"])
        for path in (p for p in spec["inputs"] if "_robust/" in p or "/learn/" in p):
            text = text.replace(path, str(_repeat(path, scratch, part)))
        arguments = json.loads(text)
        if "groups" in arguments:
            arguments["groups"] = [
                [n for n in own if n != f"learned_{part}"] for own in arguments["groups"]
            ]
        import_module(f"avf.steps.{spec['step']}").run(target, **arguments)
    return target


def mean_errors(results: Path, method: str, part: str) -> tuple[np.ndarray, Resampling]:
    """The replicates of the mean over conditions, and what they are of."""
    with chdir(results / "avf-work"), TemporaryDirectory() as scratch, _without(part):
        (output,) = Path().glob(f"*/fuse/method={method}/*.npz")
        stored = Archive(_repeat(str(output), Path(scratch), part) if part else output)
        arguments = json.loads(Path("specs", output.stem + ".json").read_text())["arguments"]
        if method != "robust":
            replicates = np.mean([record["eers"] for record in stored.values()], axis=0)
            return replicates, TestRows(arguments["pools"], arguments["seed"]).resampling
        tokens = Tokens(arguments["tokens"])
        resampling = Resampling.of(list(tokens.speaker), list(tokens.unit), 0)
        return resampling.means((stored["predicted"] != tokens.label).mean(axis=0)), resampling


def _variants(results: Path) -> Iterator[tuple[str, list[str]]]:
    cues = ["duration", "pitch", "balance"]
    parts = {
        "robust": [*robust_training.RECIPES, *ROBUST],
        "audio_learned": [*cues, *LEARNED],
        "av_learned": [*cues, "nose", "mouth", *LEARNED],
    }
    return (
        (m, own) for m, own in parts.items() if any(results.glob(f"avf-work/*/fuse/method={m}"))
    )


def main(runs: list[Path]) -> None:
    with ProcessPoolExecutor() as pool:
        for method, parts in _variants(runs[0]):
            jobs = {
                part: [pool.submit(mean_errors, run, method, part) for run in runs]
                for part in ["", *parts]
            }
            for part, own in jobs.items():
                errors, whole = (
                    np.mean([job.result()[0] for job in each], axis=0) for each in (own, jobs[""])
                )
                resampling = own[0].result()[1]
                found = difference_interval(errors, whole, resampling, len(resampling.block))
                change, low, high = 100 * np.array(found)
                print(
                    f"{method} without {part or '-':18}{100 * errors[0]:6.2f}  {change:+.2f} "
                    f"({low:+.2f} to {high:+.2f})",
                    flush=True,
                )


if __name__ == "__main__":
    main([Path(argument).absolute() for argument in sys.argv[1:]])
