"""One speaker's words that have labels."""

from pathlib import Path

import numpy as np

from avf import archive
from avf.corpus.decoded import Decoded
from avf.corpus.items import Items
from avf.corpus.listings import Utterance, read_listing
from avf.corpus.screening import screen
from avf.corpus.survey import common_band, odd_clips
from avf.prominence.splits import too_few
from avf.prominence.steps.records import SpeakerScreening, SpeakerWords


def run(
    output: dict[str, Path],
    *,
    utterances: Path,
    sound: list[Path],
    track: list[Path],
    alignment: list[Path],
    least_utterances: int,
    band: float | None,
) -> None:
    """The speaker is left out unless either class is in `least_utterances`.

    The band is this speaker's own, so that another speaker changes nothing here.
    """
    listed = read_listing(utterances, list[Utterance])
    usable, faults = screen(listed, Decoded.from_files(sound, track, alignment), hears=True)
    band = common_band(usable, band)
    faults |= odd_clips(usable, band)
    items = Items.of(clip for clip in usable if clip.utterance.id not in faults)
    left_out = {}
    if reason := too_few(items.unit.tolist(), items.label.tolist(), least_utterances):
        left_out = dict.fromkeys(items.id.tolist(), f"speaker {listed[0].speaker} {reason}")
        items = items.select(np.zeros(len(items), bool))
    archive.save(output["words"], SpeakerWords(items, band))
    archive.save(output["screening"], SpeakerScreening(usable, faults, left_out))
