"""How well each clip's mouth was followed."""

from collections.abc import Iterable

import pandas as pd

from avf.corpus.decoded import Decoded, Tracked
from avf.corpus.listings import Utterance


def tracking_table(utterances: Iterable[Utterance], decoded: Decoded) -> pd.DataFrame:
    """The worst-tracked clips first."""
    rows = []
    for row in utterances:
        if isinstance(picture := decoded.pictures.get(row.id), Tracked):
            match = picture.track.match
            bridged = int((match == 0).sum())
            rows.append((row.id, row.speaker, len(match), bridged, float(match.mean())))
    table = pd.DataFrame(rows, columns=["id", "speaker", "frames", "bridged", "match"])
    return table.sort_values("match", kind="stable")
