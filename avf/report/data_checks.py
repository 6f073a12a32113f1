"""The report's checks on the data: exclusions, tracking, an utterance's contours, noisy samples."""

import wave
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from avf.audio.prosody import CONTOURS
from avf.clip import Clip, Timed
from avf.conditions import CLEAN
from avf.corpus.decoded import Decoded
from avf.corpus.listings import Utterance
from avf.corpus.screening import screen
from avf.corpus.words import Word
from avf.degradation import Treatment
from avf.parts import DEGRADATIONS, EXTRACTORS
from avf.pipeline.clips import Degrader
from avf.problems import by_reason, some_of
from avf.prominence.acoustic import prosody_around
from avf.rates import RATE
from avf.report import plots
from avf.report.page import Block, data_address
from avf.report.prose import counted
from avf.report.results import Results, condition_name
from avf.report.tracking import tracking_table

STRIP_FRAMES = 10
MOST_STRIPS = 120
MOST_IDS = 3
MOST_NOISES = 5
EXAMPLE_SECONDS = 5
EXAMPLE_WORDS = 12
MATCH = {
    "face": "A clip's “match”, from 0 to 1, is how much the tracked nose looks as when detected.",
    "mouth": "A clip's “match”, from 0 to 1, is how often the mouth's corners were found.",
}


@dataclass
class Material:
    """What the checks show of a corpus. Only its first speaker's sound is `decoded`."""

    utterances: list[Utterance]
    decoded: Decoded
    noises: list[Path]  # for each of the results' noises, if a method hears them


def _exclusions(results: Results) -> Block:
    excluded = results.survey.excluded
    rows = [
        (reason, some_of(ids, MOST_IDS), len(ids)) for reason, ids in by_reason(excluded).items()
    ]
    cells = pd.DataFrame(rows, columns=["Reason", "Ids", "Rows"])
    table = results.table("excluded", "The rows that were left out, by reason.", cells, text=2)
    title = f"{results.study.title}: {counted(len(excluded), 'row')} left out"
    return Block(title, tables=[table], files=["excluded.csv"], folded=len(cells) > 10)


def _strips(
    tracking: pd.DataFrame, decoded: Decoded, *, tracked: bool
) -> Iterator[tuple[str, str]]:
    each = 3 if tracking["speaker"].nunique() <= 6 else 1
    for row in tracking.groupby("speaker").head(each).head(MOST_STRIPS).itertuples():
        lips = EXTRACTORS["lips"](decoded.clip(str(row.id))).values
        chosen, buffer = np.linspace(0, len(lips) - 1, STRIP_FRAMES).round().astype(int), BytesIO()
        Image.fromarray(np.hstack(lips[chosen])).save(buffer, "png")
        caption = f"{row.speaker}: {row.id}"
        if tracked:
            caption += f"; match {row.match:.2f}, {row.bridged} frames bridged"
        yield caption, data_address("image/png", buffer.getvalue())


def _tracking(results: Results, tracking: pd.DataFrame, decoded: Decoded) -> list[Block]:
    framing, title = results.settings.framing, results.study.title
    strips = []
    if results.config.report.media:
        strips = list(_strips(tracking, decoded, tracked=framing != "cropped"))
    if framing == "cropped":
        text = "Some of each speaker's clips, as the methods see them."
        return [Block(f"{title}: mouth images", text, strips=strips)] if strips else []
    frames = tracking["frames"].sum()
    text = (
        f"The {framing} was found in {frames - tracking['bridged'].sum():,} of {frames:,} frames. "
        "Any other frame is “bridged”: it takes the mouth's place from the frames around it."
    )
    if strips:
        text += f" {MATCH[framing]} Here are each speaker's worst clips, the worst first."
    files = [f"{results.study.name}/tracking.csv"]
    return [Block(f"{title}: mouth tracking", text, files=files, strips=strips)]


def _playable(clip: Clip, start: float) -> str:
    assert clip.sound is not None
    samples = clip.sound[round(start * RATE) : round((start + EXAMPLE_SECONDS) * RATE)]
    with wave.open(buffer := BytesIO(), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 20_000 / max(abs(samples).max(), 1e-9)).astype("<i2").tobytes())
    return data_address("audio/wav", buffer.getvalue())


def _sounds(
    results: Results, noises: list[Path], clip: Clip, start: float
) -> Iterator[tuple[str, str]]:
    """Clean, and in each noise at the lowest SNR."""
    yield condition_name(CLEAN.noise, CLEAN.snr), _playable(clip, start)
    for noise, path in zip(results.noises[:MOST_NOISES], noises, strict=False):
        snr = min(results.settings.snrs)
        treatment = Treatment(DEGRADATIONS["noise"], noise, snr, results.config.seed)
        noisy = Degrader([treatment], path, results.survey.band)(clip)
        yield condition_name(results.noise_title(noise), snr), _playable(noisy, start)


def _contours(clip: Clip, start: float, end: float) -> dict[str, Timed]:
    lines = {}
    if clip.sound is not None:
        times, values = prosody_around(clip, np.array([[start, end]]), EXTRACTORS["prosody"], None)
        curves = dict(zip(CONTOURS, values.T, strict=False))
        hertz = np.where(curves["voicing"] > 0.45, 100 * 2 ** (curves["f0"] / 12), np.nan)
        lines["Loudness\n(dB)"] = Timed(times, curves["loudness"])
        lines["f0 (Hz)"] = Timed(times, hertz)
    if clip.times is not None:
        times, lips = EXTRACTORS["lips"](clip)
        shown = (times >= start) & (times <= end)
        held = np.pad(lips, ((1, 1), (0, 0), (0, 0)), "edge").astype(float)
        movement = abs(np.gradient(held, axis=0)[1:-1]).mean(axis=(1, 2))
        lines["Lip\nmovement"] = Timed(times[shown], movement[shown])
    return lines


def _example(results: Results, material: Material) -> Iterator[Block]:
    first_speaker = material.utterances[0].speaker
    candidates = [
        row
        for row in material.utterances[:5]
        if row.speaker == first_speaker and row.id not in results.survey.excluded
    ]
    for example in screen(candidates[:1], material.decoded, hears=results.overview.hears)[0]:
        name, words = example.utterance.id, example.words[:EXAMPLE_WORDS]
        start, end = words[0].start - 0.5, words[-1].end + 0.5
        if not words[0].text:  # the row is one token
            start, end = 0, 2 * EXAMPLE_SECONDS
            said = "the sentence" if example.utterance.sentence else "the word"
            words = [Word(said, *example.speech, {})] if example.speech else []
        start, end = max(start, 0), min(end, example.utterance.duration)
        clip = material.decoded.clip(name)
        if lines := _contours(clip, start, end):
            picture = results.picture("example", name, plots.contours(lines, words))
            text = "The word boundaries should fit the contours."
            block = Block(f"{results.study.title}: one utterance", text, [picture])
            if clip.sound is not None and results.config.report.media:
                block.sounds = list(_sounds(results, material.noises, clip, start))
            if len(block.sounds) > 1:
                block.text += " Below, it is heard in each noise at the lowest SNR."
            yield block


def check_blocks(results: Results, material: Material) -> list[Block]:
    blocks = [_exclusions(results)] if results.survey.excluded else []
    if len(tracking := tracking_table(material.utterances, material.decoded)):
        blocks += _tracking(results, tracking, material.decoded)
    return [*blocks, *_example(results, material)]
