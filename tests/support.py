"""Making input files, and running avf as users do."""

import csv
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
import soxr
import yaml

from avf.config_file import ConfigFile
from avf.corpus.file_cache import FileCache
from avf.corpus.listings import SoundSpan
from avf.corpus.probing import probe
from avf.corpus.quick_check import check_corpora
from avf.corpus.sounds import decode_sounds
from avf.corpus.sources import Source
from avf.demo import script
from avf.demo.corpus import DemoSpeaker
from avf.demo.face import DrawnFace
from avf.demo.voice import render_voice
from avf.pipeline.steps import demo_speaker
from avf.studies import STUDIES

ROOT = Path(__file__).parents[1]
AVF = str(Path(sys.executable).with_name("avf"))


def avf(*arguments, ok=True, own_traceback=False, **options):
    done = subprocess.run([AVF, *map(str, arguments)], capture_output=True, text=True, **options)
    done.text = done.stdout + done.stderr
    assert ("Traceback" in done.text) == own_traceback, done.text
    assert (done.returncode == 0) == ok, done.text
    return done


def ffmpeg(source, options, target):
    """For the untidy files that only other programs write."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg program")
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", "-i", source, *options.split(), target]
    subprocess.run(command, check=True)
    return str(target)


def sound_of(path, channel=None, track=None):
    """A file's record from the `sound` step."""
    info = probe(str(path), track)
    whole = SoundSpan("", Source(str(path)), 0, info.duration, info.rate, track, channel)
    return dict(decode_sounds([whole]))[""]


def tone(frequency, seconds=1.0, amplitude=0.1, rate=16_000):
    return amplitude * np.sin(2 * np.pi * frequency * np.arange(round(seconds * rate)) / rate)


def spoken(words=("manima",), seed=0, framing="face"):
    """A synthetic utterance: its samples, frames, first landmarks and words."""
    rng = np.random.default_rng(seed)
    utterance = script.speak(
        list(words), np.zeros(len(words)), np.ones((len(script.PHONES), 8)), rng
    )
    face, head = DrawnFace(rng.random(5)), script.head_path(utterance, rng)
    frames = face.film(utterance, head, framing, rng)
    return render_voice(utterance, 120, rng), frames, script.LANDMARKS + head[0], utterance.words


def write_media(
    path,
    samples=None,
    frames=None,
    *,
    rate=16_000,
    codec="pcm_f32le",
    times=None,
    rotation=0,
    sound_start=0.0,
):
    """`samples` are at 16 kHz, with channels first; `frames` are grey, at 25 fps unless timed."""
    with av.open(str(path), "w") as file:
        if frames is not None:
            picture = file.add_stream("libx264", 25, {"crf": "12", "preset": "ultrafast"})
            picture.height, picture.width = frames[0].shape
            picture.time_base = picture.codec_context.time_base = Fraction(1, 90_000)
            if rotation:
                picture.set_display_rotation(rotation)
        if samples is not None:
            planes = np.atleast_2d(samples).astype(np.float32)
            layout = "mono" if len(planes) == 1 else "stereo"
            # FFmpeg's default AAC coder can loop forever on digital silence.
            options = {"aac_coder": "fast"} if codec == "aac" else {}
            sound = file.add_stream(codec, rate, options, layout=layout)
            whole = av.AudioFrame.from_ndarray(
                soxr.resample(planes.T, 16_000, rate).T.copy(), "fltp", layout
            )
            whole.rate, whole.pts, whole.time_base = (
                rate,
                round(sound_start * rate),
                Fraction(1, rate),
            )
            file.mux([*sound.encode(whole), *sound.encode()])
        if frames is not None:
            for image, time in zip(
                frames, np.arange(len(frames)) / 25 if times is None else times, strict=True
            ):
                chroma = np.full((len(image) // 2, image.shape[1]), 128, np.uint8)
                frame = av.VideoFrame.from_ndarray(np.vstack([image, chroma]), "yuv420p")
                frame.pts, frame.time_base = round(time * 90_000), Fraction(1, 90_000)
                file.mux(picture.encode(frame))
            file.mux(picture.encode())
    return str(path)


def demo_rows(folder, study, speakers, framing="face", **size):
    """Render demo speakers into `folder`, and return their rows with paths relative to it."""
    rows = []
    for number in range(1, speakers + 1):
        clips = f"{study}{number}.clips"
        speaker = DemoSpeaker(number, STUDIES[study].demo_script, size, framing, 0)
        demo_speaker.run(folder / clips / "manifest.csv", speaker=speaker)
        rows += [
            row | {key: f"{clips}/{row[key]}" for key in {"video", "alignment"} & set(row)}
            for row in read_rows(folder / clips / "manifest.csv")
        ]
    return rows


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path):
    return table(path, dtype=str).to_dict("records")


def table(path, **options):
    return pd.read_csv(path, keep_default_na=False, **options)


def write_config(folder, config):
    (folder / "config.yaml").write_text(
        yaml.safe_dump(config, allow_unicode=True), encoding="utf-8"
    )
    return folder / "config.yaml"


def checked(folder, rows, study="recognition", **settings):
    """The quick check's view of a manifest."""
    write_rows(folder / "corpus.csv", rows)
    config = write_config(folder, {study: {"corpus": "corpus.csv", "folds": 2, **settings}})
    return check_corpora(ConfigFile(config), FileCache())[0]


def tables_of(*studies):
    """The targets for all of `result_files`."""
    return [f"{study}/{name}.csv" for study in studies for name in ("means", "tracking")]


def result_files(results):
    return {
        str(path.relative_to(results)): path.read_bytes()
        for study in ("recognition", "prominence")
        for path in results.glob(f"{study}/*")
    }


def job_logs(folder):
    """The time at which each job in the study's results ended, by its name."""
    work, ends = folder / "results/avf-work", {}
    for path in work.rglob("*.log"):
        with suppress(FileNotFoundError):  # a job that starts removes its log
            ends[str(path.relative_to(work).with_suffix(""))] = path.stat().st_mtime_ns
    return ends


def manual_blocks(language):
    """The examples on the manual's page about own ideas."""
    page = (ROOT / "docs/own-ideas.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def manual_code():
    return "\n\n".join(manual_blocks("python"))


def copy_of(source, target):
    shutil.copytree(source, target, dirs_exist_ok=True)
    return target
