"""What each part of `robust` and of the learned methods contributes.

`python -m benchmarks.ablation RESULTS...` repeats a finished run's own jobs with one part left
out at a time, and prints the change in mean error with its paired interval, pooled over the runs
given. Give runs of one experiment that differ in their seed.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, chdir, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from avf.archive import Archive, load
from avf.evaluation.intervals import difference_interval
from avf.evaluation.resampling import Resampling
from avf.logistic import logits
from avf.prominence import learned
from avf.prominence.steps.tested import Detection, TestedWords
from avf.recognition import augment, reliability, robust_training
from avf.recognition.gate import PictureGate
from avf.recognition.robust import SEEING, RobustStream
from avf.recognition.robust_streams import StreamTrainer
from avf.recognition.steps.records import Decisions
from avf.recognition.tokens import Tokens
from benchmarks.jobs import Job, finished_jobs

STREAMS = ["clean", "noisy", "network", *SEEING]
ROBUST = ["babble", "noise that swells", "formant shifts", "moved lip crops", "reliabilities"]
ROBUST += ["following the lag", "the gate"]
LEARNED = ["knowing the word", "the other words"]


def _without(part: str) -> AbstractContextManager[Any]:
    fit_streams = StreamTrainer.fit

    def other_streams(trainer: StreamTrainer, which: np.ndarray) -> dict[str, RobustStream]:
        return {name: each for name, each in fit_streams(trainer, which).items() if name != part}

    def as_unseen(stack: learned.Stack, inputs: np.ndarray) -> np.ndarray:
        return logits(inputs[:-1].T, stack.unseen.weights)

    replacements: dict[str, tuple[Any, str, Any]] = {
        **dict.fromkeys(STREAMS, (StreamTrainer, "fit", other_streams)),
        "babble": (augment, "BABBLE_SHARE", 0),
        "noise that swells": (augment, "MOST_SWELL", 0),
        "formant shifts": (augment, "warp_spectra", lambda spectra, _: spectra),
        "moved lip crops": (augment, "moved_components", lambda components, _: components),
        "reliabilities": (reliability, "DECAY", 1e3),
        "following the lag": (robust_training, "fit_sharpness", lambda *_: 0.0),
        "the gate": (PictureGate, "__call__", lambda _, opinions, signs: opinions.fused),
        "knowing the word": (learned.Stack, "log_odds", as_unseen),
        "the other words": (
            learned,
            "beside_others",
            lambda own, _: np.pad(own, ((0, 2 * len(own)), (0, 0))),
        ),
    }
    return patch.object(*replacements[part]) if part in replacements else nullcontext()


def _repeat(jobs: dict[str, Job], output: str, scratch: Path, part: str) -> Path:
    """Run a job again, after those of its inputs that hold the method's own work."""
    if not (target := scratch / output).exists():
        job, changes = jobs[output], {}
        if job.step == "avf.prominence.steps.fuse":
            roles = dict(
                zip(job.arguments["streams"], job.arguments["options"]["roles"], strict=True)
            )
            roles.pop(f"learned_{part}", None)
            changes = {"streams": list(roles), "options": {"roles": list(roles.values())}}
        else:
            for name in job.arguments.keys() & {"scores", "models"}:
                changes[name] = [_repeat(jobs, path, scratch, part) for path in job.arguments[name]]
        job.run(target, **changes)
    return target


def mean_errors(results: Path, method: str, part: str) -> tuple[np.ndarray, Resampling]:
    """The replicates of the mean over conditions, and what they are of."""
    with chdir(results), TemporaryDirectory() as scratch, _without(part):
        (fused,) = Path().glob(f"avf-work/*/fuse/method={method}.npz")
        jobs = finished_jobs(results)
        given = jobs[str(fused)].arguments
        if part:
            fused = _repeat(jobs, str(fused), Path(scratch), part)
        if method != "robust":
            detections = Archive(fused, Detection).values()
            replicates = np.mean([each.outcome.replicates for each in detections], axis=0)
            tested = TestedWords(given["words"], given["splits"], given["seed"])
            return replicates, tested.sample.resampling
        items = load(given["tokens"], Tokens).items
        resampling = Resampling.of(items.speaker.tolist(), items.unit.tolist(), 0)
        wrong = load(fused, Decisions).predicted != items.label
        return resampling.means(wrong.mean(axis=0)), resampling


def _variants(results: Path) -> Iterator[tuple[str, list[str]]]:
    cues = ["svm", "duration", "pitch", "balance"]
    parts = {
        "robust": [*STREAMS, *ROBUST],
        "audio_learned": [*cues, *LEARNED],
        "av_learned": [*cues, "nose", "mouth", *LEARNED],
    }
    return (
        (m, own) for m, own in parts.items() if any(results.glob(f"avf-work/*/fuse/method={m}.npz"))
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
