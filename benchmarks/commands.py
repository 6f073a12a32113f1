"""Each command on a small input, a usual one and one ten times that.

`python -m benchmarks.commands [NAME...]` needs the models of `make demo` and, for `align`, GRID's
recordings in AVF_TEST_DATA. `encoder` needs the `encoders` extra. Each run has one core.
"""

import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import pandas as pd
import yaml

from avf.corpus.alignments import read_alignment
from benchmarks.grids import AVF, BENCH, SIZES, find_face_model, make_corpus
from benchmarks.timing import timed

DEMO = BENCH.parent
Command = list[object]


def _rows(study: str) -> pd.DataFrame:
    return pd.read_csv(BENCH / study / "manifest.csv")


def _manifest(folder: Path, rows: pd.DataFrame) -> Path:
    rows.to_csv(folder / "corpus.csv", index=False)
    return folder / "corpus.csv"


def _config(folder: Path, study: str, rows: pd.DataFrame, **settings: object) -> Path:
    section = {"corpus": str(_manifest(folder, rows))} | settings
    config = {"face_model": find_face_model(), study: section}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder / "config.yaml"


def measure(folder: Path, clips: int) -> Command:
    manifest = _manifest(folder, _rows("prominence")[:clips])
    return ["measure", manifest, "-o", folder / "words.csv", "--face-model", find_face_model()]


def _models(folder: Path) -> Path:
    """The demo's own clips have landmarks, so its models come without the detector."""
    shutil.copytree(DEMO / "models", folder / "models")
    shutil.copy(find_face_model(), folder / "models/face.onnx")
    return folder


def prominence(folder: Path, clips: int) -> Command:
    return ["prominence", _models(folder), _manifest(folder, _rows("prominence")[:clips])]


def transcribe(folder: Path, clips: int) -> Command:
    return ["transcribe", _models(folder), *_rows("prominence")["video"][:clips]]


def check(folder: Path, clips: int) -> Command:
    return ["check", _config(folder, "prominence", _rows("prominence")[:clips])]


def align(folder: Path, sentences: int) -> Command:
    grid = Path(os.environ["AVF_TEST_DATA"], "grid").absolute()
    rows = pd.read_csv(grid / "s1.csv")[:sentences]
    said = [read_alignment(grid / path)[""] for path in rows.pop("alignment")]
    rows["transcript"] = [" ".join(word.text for word in words) for words in said]
    rows["video"] = [grid / path for path in rows["video"]]
    return ["align", _manifest(folder, rows), "-o", folder / "aligned"]


def _heard_words(tokens: int) -> pd.DataFrame:
    return _rows("recognition").rename(columns={"video": "audio"})[:tokens]


def encoder(folder: Path, tokens: int) -> Command:
    features = {"whisper": {"encoder": "openai/whisper-tiny"}}
    settings = {"features": features, "methods": "whisper", "split": "utterances", "folds": 2}
    target = "avf-work/recognition/extract/source=whisper/noise=clean/snr=inf.npz"
    return ["run", _config(folder, "recognition", _heard_words(tokens), **settings), target]


def sweep(folder: Path, values: int) -> Command:
    paddings = [0.002 * number for number in range(values)]
    settings = {"sweep": {"padding": paddings}, "methods": "audio", "final_model": False}
    grid = {"noises": "white", "snrs": 10}
    return ["run", _config(folder, "recognition", _heard_words(384), **settings, **grid)]


def vocabulary(folder: Path, words: int) -> Command:
    """The final model, with 32 tokens of each word."""
    rows = _rows("vocabulary")
    chosen = rows[rows["label"].isin(rows["label"].unique()[:words])]
    return ["run", _config(folder, "recognition", chosen), "models/recognition.npz"]


CASES: dict[Callable[[Path, int], Command], tuple[int, ...]] = {
    vocabulary: (4, 16, 64),
    measure: (4, 400, 4000),
    prominence: (4, 400, 4000),
    check: (20, 400, 4000),
    align: (2, 60, 600),
    encoder: (12, 264, 2640),
    transcribe: (1, 100, 1000),
    sweep: (2, 3, 30),
}


def main(names: list[str]) -> None:
    for study in ("recognition", "prominence"):
        make_corpus(BENCH / study, study, SIZES[study])
    make_corpus(BENCH / "vocabulary", "recognition", {"speakers": 16, "words": 64, "takes": 2})
    free: SimpleQueue[int] = SimpleQueue()
    for core in sorted(os.sched_getaffinity(0))[:2]:
        free.put(core)

    def run(case: Callable[[Path, int], Command]) -> None:
        core = free.get()
        try:
            for size in CASES[case]:
                folder = BENCH / "commands" / f"{case.__name__}-{size}"
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True)
                command, log = [AVF, *case(folder, size)], folder / "output.txt"
                # The aligner names about one right transcript in 400, and then fails at the end.
                used = timed(command, [core], log, may_fail=case is align)
                figures = f"{used['cpu_s']:7.1f} CPU s{used['peak_mb']:6} MB"
                print(f"{case.__name__:12}{size:6}{figures}", flush=True)
        finally:
            free.put(core)

    with ThreadPoolExecutor(free.qsize()) as pool:
        list(pool.map(run, (case for case in CASES if case.__name__ in names or not names)))


if __name__ == "__main__":
    main(sys.argv[1:])
