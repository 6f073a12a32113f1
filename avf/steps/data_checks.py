"""The report's checks on the data: tracking, an utterance's contours, noisy samples."""

import wave
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from avf.archive import Archive
from avf.audio.band import FULL_BAND
from avf.corpus.words import Word
from avf.prominence.acoustic import timed_contours
from avf.rates import RATE
from avf.report import plots
from avf.report.page import Block, data_address
from avf.report.results import Results, condition_name
from avf.steps.mixing import Mixer
from avf.steps.usable import usable

STRIP_FRAMES = 10
MOST_STRIPS = 120
MOST_ROWS = 200
EXAMPLE_SECONDS = 5
EXAMPLE_WORDS = 12


def tracking_table(results: Results) -> pd.DataFrame:
    """The worst-tracked clips first."""
    rows = []
    for speaker, path in results.facts["tracks"].items():
        tracks = Archive(path)
        for name in results.facts["used"][speaker]:
            if (match := tracks.field(name, "match")) is not None:
                rows.append(
                    (name, speaker, len(match), int((match == 0).sum()), float(match.mean()))
                )
    table = pd.DataFrame(rows, columns=["id", "speaker", "frames", "bridged", "match"])
    return table.sort_values("match", kind="stable")


def _strips(results: Results, tracking: pd.DataFrame) -> Iterator[tuple[str, str]]:
    each = 3 if tracking["speaker"].nunique() <= 6 else 1
    for row in tracking.groupby("speaker").head(each).head(MOST_STRIPS).itertuples():
        lips = Archive(results.facts["tracks"][row.speaker]).field(str(row.id), "lips")
        chosen, buffer = np.linspace(0, len(lips) - 1, STRIP_FRAMES).round().astype(int), BytesIO()
        Image.fromarray(np.hstack(lips[chosen])).save(buffer, "png")
        caption = f"{row.speaker}: {row.id}; match {row.match:.2f}, {row.bridged} frames bridged"
        yield caption, data_address("image/png", buffer.getvalue())


def _playable(samples: np.ndarray) -> str:
    with wave.open(buffer := BytesIO(), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 20_000 / max(abs(samples).max(), 1e-9)).astype("<i2").tobytes())
    return data_address("audio/wav", buffer.getvalue())


def _sounds(
    results: Results, name: str, sound: Mapping[str, Any], start: float
) -> Iterator[tuple[str, str]]:
    lowest = {condition["name"]: condition for condition in results.facts["conditions"]}
    part = slice(round(start * RATE), round((start + EXAMPLE_SECONDS) * RATE))
    for noise, own in list(lowest.items())[:6]:
        samples = Mixer(own["noise"], own["snr"], results.band or FULL_BAND)(name, sound)
        snr = np.inf if own["snr"] is None else own["snr"]
        yield condition_name(results.noise_title(noise), snr), _playable(samples[part])


def _example(results: Results, title: str, with_media: bool) -> Iterator[Block]:
    example, lines = results.facts["example"], {}
    left_out = set(results.tables["excluded"]["id"])
    clips = [clip for clip in example["clips"] if clip["id"] not in left_out]
    for clip, words, records in usable(clips, example["media"], {}):
        words, sound = words[:EXAMPLE_WORDS], records.get("sound")
        start, end = (
            (words[0].start - 0.5, words[-1].end + 0.5) if words else (0, 2 * EXAMPLE_SECONDS)
        )
        start, end = max(start, 0), min(end, clip["duration"])
        if sound:
            words = words or [Word("the word", sound["speech"][0], sound["speech"][1], {})]
            times, curves, _ = timed_contours(sound["samples"], np.array([[start, end]]), None)
            lines["Loudness\n(dB)"] = times, curves["loudness"]
            lines["f0 (Hz)"] = (
                times,
                np.where(curves["voicing"] > 0.45, 100 * 2 ** (curves["f0"] / 12), np.nan),
            )
        if "track" in example["media"]:
            track = Archive(example["media"]["track"])[clip["id"]]
            shown = (track["times"] >= start) & (track["times"] <= end)
            change = np.gradient(
                np.pad(track["lips"], ((1, 1), (0, 0), (0, 0)), "edge").astype(float), axis=0
            )
            lines["Lip\nmovement"] = (
                track["times"][shown],
                abs(change[1:-1]).mean(axis=(1, 2))[shown],
            )
        if lines:
            picture = results.picture("example", plots.contours(clip["id"], lines, words))
            sounds = (
                list(_sounds(results, clip["id"], sound, start)) if sound and with_media else []
            )
            text = (
                "The word boundaries should fit the contours."
                + " Below, it is heard in each noise at the lowest SNR." * (len(sounds) > 1)
            )
            yield Block(f"{title}: one utterance", text, [picture], sounds=sounds)
        return


def check_blocks(results: Results, title: str, tracking: pd.DataFrame) -> list[Block]:
    with_media, blocks = results.config["report"]["media"], []
    if len(excluded := results.tables["excluded"]):
        cells = excluded.head(MOST_ROWS).rename(columns=str.capitalize)
        heading = f"{title}: {len(excluded):,} rows left out"
        table = results.table("excluded", cells, text=2)
        blocks.append(
            Block(heading, "excluded.csv lists them all.", tables=[table], folded=len(cells) > 10)
        )
    if len(tracking):
        bridged = f"{tracking['bridged'].sum():,} of {tracking['frames'].sum():,} frames"
        text = f"{bridged} had no face and were bridged; tracking.csv has each clip."
        text += " These are each speaker's worst-tracked clips, the worst first." * with_media
        strips = list(_strips(results, tracking)) if with_media else []
        blocks.append(Block(f"{title}: mouth tracking", text, strips=strips))
    return [*blocks, *_example(results, title, with_media)]
