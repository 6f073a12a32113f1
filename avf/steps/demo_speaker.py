"""One synthetic speaker's clips and alignments, in a folder beside the list of their rows."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.textgrids import textgrid_text
from avf.demo import script, speaker_name
from avf.demo.clip import write_clip
from avf.demo.face import Face
from avf.demo.voice import render_voice
from avf.files import write_text
from avf.rates import RATE
from avf.seeds import draw


def run(
    output: Path, study: str, number: int, size: dict[str, int], framing: str, seed: int
) -> None:
    speaker, folder = speaker_name(number), output.with_suffix(".clips")
    rng = np.random.default_rng(draw(seed, "demo", number))
    face, pitch = Face(rng), rng.uniform(95, 230)
    accent = np.exp(rng.normal(0, 0.04, (len(script.PHONES), 8)))
    accent[:, :3] *= (pitch / 150) ** 0.2
    if study == "recognition":
        words = script.VOCABULARY[: size["words"]]
        names = [f"{word}_{take + 1}" for word in words for take in range(size["takes"])]
    else:
        names = [f"{sentence + 1:04}" for sentence in range(size["sentences"])]
    rows = []
    for name in names:
        rng = np.random.default_rng(draw(seed, "demo", number, name))
        label = name.rpartition("_")[0]
        texts, emphasis = ([label], np.zeros(1)) if label else script.sentence(rng)
        utterance = script.speak(texts, emphasis, accent, rng)
        samples = render_voice(utterance, pitch, rng)
        frames, landmarks = face.film(utterance, framing, rng)
        video = folder / f"{speaker}_{name}.mp4"
        write_clip(video, frames, samples)
        row = {"id": video.stem, "speaker": speaker, "video": str(video)}
        if label:
            row["label"] = label
        else:
            row["alignment"] = str(video.with_suffix(".TextGrid"))
            marks = {
                f"prominence-{n}": own.astype(int)
                for n, own in zip("abc", script.annotate(emphasis, rng), strict=True)
            }
            tiers = {
                tier: [
                    (w.start, w.end, str(text))
                    for w, text in zip(utterance.words, own, strict=True)
                ]
                for tier, own in ({"words": texts} | marks).items()
            }
            write_text(Path(row["alignment"]), textgrid_text(tiers, len(samples) / RATE))
        if framing == "face":  # given, so that the demo needs no download
            row["landmarks"] = " ".join(f"{x:.1f}" for x in landmarks.ravel())
        rows.append(row)
    archive.save(output, {"rows": rows})
