"""From the sound of GRID's sentences to their text, against pocketsphinx with the same grammar."""

import resource
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pocketsphinx
import yaml

from avf.audio.levels import without_rumble
from avf.clip import Clip
from avf.corpus.alignments import read_alignment
from avf.corpus.media import read_all_sound
from avf.model_file import read_model
from avf.rates import RATE
from avf.sentences.final_model import SentenceModel
from avf.sentences.word_errors import word_errors
from benchmarks.grids import AVF
from benchmarks.timing import seconds

GRAMMAR = Path(__file__).parents[1] / "experiments/grid.jsgf"
LONG_CLIP = 600  # seconds


def _prepare(folder: Path, manifest: Path) -> None:
    """Train on the sound of three rows in four, and list the others."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = pd.read_csv(manifest).rename(columns={"video": "audio"})
    for column in ("audio", "alignment"):
        rows[column] = [manifest.absolute().parent / path for path in rows[column]]
    rows[rows.index % 4 > 0].to_csv(folder / "train.csv", index=False)
    rows[::4].to_csv(folder / "test.csv", index=False)
    section = {"corpus": "train.csv", "grammar": str(GRAMMAR), "split": "utterances"}
    (folder / "config.yaml").write_text(yaml.safe_dump({"sentences": section}))
    command = [AVF, "run", folder / "config.yaml", "models/sentences.npz", "--cores", "1"]
    subprocess.run(command, check=True)


def both(folder: str, manifest: str) -> dict[str, float]:
    """CPU seconds and WERs. The files are read, and the models loaded, before the clock starts."""
    _prepare(Path(folder), Path(manifest))
    rows, texts = pd.read_csv(Path(folder, "test.csv")), {}
    sounds = list(map(read_all_sound, rows["audio"]))
    said = [[word.text for word in read_alignment(Path(path))[""]] for path in rows["alignment"]]
    model = read_model(Path(folder, "results/models/sentences.npz"), SentenceModel)
    peer = pocketsphinx.Decoder(jsgf=str(GRAMMAR), loglevel="FATAL")
    samples = [(32767 * sound.clip(-1, 1)).astype("<i2").tobytes() for sound in sounds]

    def ours() -> None:
        clips = [Clip(without_rumble(sound)) for sound in sounds]
        texts["ours"] = [each.words for each in model(clips, [clip.duration for clip in clips])]

    def theirs() -> None:
        texts["peer"] = []
        for raw in samples:
            peer.start_utt()
            peer.process_raw(raw, full_utt=True)
            peer.end_utt()
            texts["peer"].append(peer.hyp().hypstr.split() if peer.hyp() else [])

    found = {"ours": seconds(ours, 3), "peer": seconds(theirs)}
    for name, hypotheses in texts.items():
        errors = sum(word_errors(*pair).total for pair in zip(said, hypotheses, strict=True))
        found[f"{name}_wer"] = 100 * errors / sum(map(len, said))
    long = Clip(np.resize(np.concatenate(sounds), LONG_CLIP * RATE))
    found["long_clip"] = seconds(lambda: model([long], [LONG_CLIP]))
    return found | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10}
