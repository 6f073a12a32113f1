"""One synthetic speaker's clips and alignments, beside a manifest of them."""

from pathlib import Path

from avf.corpus.textgrids import textgrid_text
from avf.demo.corpus import DemoSpeaker, Take
from avf.demo.encoding import write_clip
from avf.demo.face import DrawnFace
from avf.demo.voice import render_voice
from avf.files import csv_text, write_text


def _textgrid(take: Take) -> str:
    tiers = {"words": [(word.start, word.end, word.text) for word in take.words]}
    for tier in take.words[0].levels:
        tiers[tier] = [(word.start, word.end, str(word.levels[tier])) for word in take.words]
    return textgrid_text(tiers, take.performance.duration)


def run(output: Path, *, speaker: DemoSpeaker) -> None:
    looks, pitch, _ = speaker.traits()
    face, rows = DrawnFace(looks), []
    for take in speaker.takes():
        row = {"id": take.id, "speaker": speaker.name, "video": f"{take.id}.mp4"}
        samples = render_voice(take.performance, pitch, take.rng)
        frames = face.film(take.performance, take.head, speaker.framing, take.rng)
        write_clip(output.with_name(row["video"]), frames, samples)
        if take.label:
            row["label"] = take.label
        else:
            row["alignment"] = f"{take.id}.TextGrid"
            write_text(output.with_name(row["alignment"]), _textgrid(take))
        if speaker.framing == "face":
            row["landmarks"] = " ".join(map(str, take.landmarks))
        rows.append(row)
    write_text(output, csv_text(list(rows[0]), (row.values() for row in rows)))
