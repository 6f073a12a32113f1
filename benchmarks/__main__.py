"""Measure everything side by side, print the ratios and write `results/benchmarks.json`."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.grids import (
    BENCH,
    PAPERS_METHODS,
    SIZES,
    default_run,
    find_face_model,
    make_corpus,
    papers_grid,
    word_model_size,
)
from benchmarks.timing import measure

CORES = 2
TARGETS = {
    "recognition_grid": 14,
    "prominence_grid": 25,
    "svm": 50,
    "svm_peer": 2,
    "hmm_peer": 15,
    "hmm_train": 100,
    "hmm_score": 100,
    "video": 9,
    "decode": 10,
}


def time_stages(corpora: dict[str, Path], data: str | None) -> dict[str, Any]:
    """avf's stages and samples of the stock scripts, each on one thread."""
    words, sentences, face_model = corpora["recognition"], corpora["prominence"], find_face_model()
    real = sorted(Path(data, "grid").glob("s*/*.mp4"))[::20] if data else []
    clips = real or sorted(sentences.parent.glob("demo/**/*.mp4"))[:40]
    work, size = sentences.with_name("grid"), word_model_size(words)
    tasks: dict[str, tuple[Any, ...]] = {}
    if data:  # pocketsphinx needs real English
        tasks["decode"] = ("decode", "both", BENCH / "decode", Path(data, "grid/s1.csv"))
    tasks |= {
        "recognition_stock": ("stock_grids", "recognition", words, face_model, *size),
        "svm_peer": ("svm", "stock", work, "sklearnex"),
        "svm_stock": ("svm", "stock", work),
        "svm": ("svm", "ours", work),
        "prominence_stock": ("stock_grids", "prominence_features", sentences, face_model),
        "video_stock": ("video", "stock", face_model, *clips),
        "video": ("video", "ours", face_model, *clips),
        "hmm_stock": ("hmm", "hmmlearn"),
        "hmm": ("hmm", "ours"),
        "hmm_peer": ("hmm", "pomegranate"),
    }
    with ThreadPoolExecutor(CORES) as pool:
        return dict(zip(tasks, pool.map(lambda task: measure(*task), tasks.values()), strict=True))


def ratios_of(grids: dict[str, Any], stages: dict[str, Any]) -> dict[str, float]:
    """The stock scripts are granted a perfect use of the cores."""
    stock_recognition = sum(stages["recognition_stock"].values()) / CORES
    stock_speaker = sum(stages["prominence_stock"].values()) + stages["svm_stock"]
    stock_prominence = SIZES["prominence"]["speakers"] * stock_speaker / CORES
    hmm = stages["hmm"]
    ratios = {
        "recognition_grid": stock_recognition / grids["recognition"]["wall_s"],
        "prominence_grid": stock_prominence / grids["prominence"]["wall_s"],
        "svm": stages["svm_stock"] / stages["svm"],
        "svm_peer": stages["svm_peer"] / stages["svm"],
        "hmm_peer": min(stages["hmm_peer"][stage] / hmm[stage] for stage in hmm),
        "hmm_train": stages["hmm_stock"]["train"] / hmm["train"],
        "hmm_score": stages["hmm_stock"]["score"] / hmm["score"],
        "video": stages["video_stock"] / stages["video"],
    }
    if "decode" in stages:
        ratios["decode"] = stages["decode"]["peer"] / stages["decode"]["ours"]
    return {key: round(ratio, 1) for key, ratio in ratios.items()}


def main() -> None:
    began, data = time.monotonic(), os.environ.get("AVF_TEST_DATA")
    corpora = {study: make_corpus(BENCH / study, study, size) for study, size in SIZES.items()}
    grids = {study: papers_grid(corpora[study], study, CORES) for study in PAPERS_METHODS}
    print("Timing the stages, and samples of the stock scripts.", flush=True)
    stages = time_stages(corpora, data)
    defaults = {
        study: default_run(corpora[study], study, CORES, grids.get(study)) for study in SIZES
    }

    ratios, times = ratios_of(grids, stages), {"grids": grids, "defaults": defaults} | stages
    BENCH.with_name("benchmarks.json").write_text(json.dumps(ratios, indent=1))
    BENCH.with_name("benchmark_times.json").write_text(json.dumps(times, indent=1))
    for key, ratio in ratios.items():
        verdict = "met" if ratio >= TARGETS[key] else "MISSED"
        print(f"{key:18}{ratio:7.1f}×  target {TARGETS[key]:3}  {verdict}")
    for study, grid in grids.items():
        own = f"{grid['own_share']:.1%} of its CPU time in Snakemake's process"
        print(f"The {study} paper's grid: {grid['wall_s']:.0f} s, with {own}")
    for study, run in defaults.items():
        print(f"A default run of {study}: at most {run['wall_s']:.0f} s")
    print(f"All data is synthetic{', except for `video` and `decode`' if data else ''}.")
    if not data:
        print("`decode` needs GRID's recordings: set AVF_TEST_DATA.")
    print("Stock and peer times are scaled up from samples; results/benchmark_times.json has them.")
    print(f"This took {(time.monotonic() - began) / 60:.0f} minutes.")


if __name__ == "__main__":
    main()
