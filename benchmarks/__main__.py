"""Measure everything side by side, print the ratios and write `results/benchmarks.json`."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import decode
from benchmarks.grids import find_face_model, make_corpus, run_grid
from benchmarks.timing import measure

CORES = 2
PROMINENCE_SPEAKERS = 11
TARGETS = {
    "hmm_train": 100,
    "hmm_score": 100,
    "svm": 50,
    "video": 7,
    "recognition_grid": 20,
    "prominence_grid": 50,
    "hmm_peer": 2,
    "svm_peer": 2,
    "decode": 10,
}


def main() -> None:
    results, data = Path("results").absolute(), os.environ.get("AVF_TEST_DATA")
    face_model = find_face_model()
    words = make_corpus(
        results / "bench/recognition", "recognition", {"speakers": 56, "words": 16, "takes": 3}
    )
    sentences = make_corpus(
        results / "bench/prominence",
        "prominence",
        {"speakers": PROMINENCE_SPEAKERS, "sentences": 420},
    )
    real = sorted(Path(data, "grid").glob("s*/*.mp4"))[::20] if data else []
    clips = real or sorted(sentences.parent.glob("demo/**/*.mp4"))[:40]
    times = {
        "recognition": run_grid(words, "recognition", face_model, CORES),
        "prominence": run_grid(sentences, "prominence", face_model, CORES),
    }
    work = sentences.parent / "grid"
    tasks = {
        "svm_stock": ("svm", "stock", work),
        "recognition_stock": ("stock_grids", "recognition", words, face_model),
        "svm_peer": ("svm", "stock", work, "sklearnex"),
        "svm": ("svm", "ours", work),
        "prominence_stock": ("stock_grids", "prominence_features", sentences, face_model),
        "video_stock": ("video", "stock", face_model, *clips),
        "video": ("video", "ours", face_model, *clips),
        "hmm_stock": ("hmm", "hmmlearn"),
        "hmm": ("hmm", "ours"),
        "hmm_peer": ("hmm", "pomegranate"),
    }
    if data:  # pocketsphinx needs real English
        decode.prepare(results / "bench/decode", Path(data, "grid/s1.csv"))
        tasks["decode"] = ("decode", "both", results / "bench/decode")
    print("Timing the stages, and samples of the stock scripts.", flush=True)
    with ThreadPoolExecutor(CORES) as pool:
        measured = dict(
            zip(tasks, pool.map(lambda task: measure(*task), tasks.values()), strict=True)
        )
    hmm = measured["hmm"]
    # The stock scripts are granted a perfect use of the cores.
    stock_recognition = sum(measured["recognition_stock"].values()) / CORES
    stock_speaker = (sum(measured["prominence_stock"].values()) + measured["svm_stock"]) / CORES
    ratios = {
        "hmm_train": measured["hmm_stock"]["train"] / hmm["train"],
        "hmm_score": measured["hmm_stock"]["score"] / hmm["score"],
        "svm": measured["svm_stock"] / measured["svm"],
        "video": measured["video_stock"] / measured["video"],
        "recognition_grid": stock_recognition / times["recognition"]["wall_s"],
        "prominence_grid": PROMINENCE_SPEAKERS * stock_speaker / times["prominence"]["wall_s"],
        "hmm_peer": min(measured["hmm_peer"][stage] / hmm[stage] for stage in hmm),
        "svm_peer": measured["svm_peer"] / measured["svm"],
    }
    if data:
        ratios["decode"] = measured["decode"]["peer"] / measured["decode"]["ours"]
    (results / "benchmarks.json").write_text(
        json.dumps({k: round(v, 1) for k, v in ratios.items()}, indent=1)
    )
    (results / "benchmark_times.json").write_text(json.dumps(times | measured, indent=1))
    for key, ratio in ratios.items():
        print(
            f"{key:18}{ratio:7.1f}×  target {TARGETS[key]:3}  "
            f"{'met' if ratio >= TARGETS[key] else 'MISSED'}"
        )
    print(f"All data is synthetic{', except for `video` and `decode`' if real else ''}.")
    if not data:
        print("`decode` needs GRID's recordings: set AVF_TEST_DATA.")
    print("Stock and peer times are scaled up from samples; results/benchmark_times.json has them.")


if __name__ == "__main__":
    main()
