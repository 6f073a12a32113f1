"""The model that `avf transcribe` applies: `robust`, with all that it takes to get its features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from avf.clip import Clip
from avf.parts import EXTRACTORS
from avf.recognition.features import padded_span
from avf.recognition.scenes import token_frames
from avf.sentences.decoder import Balance, Decoder, Hypothesis
from avf.sentences.graphs import WordGraph
from avf.sentences.streams import FusedStream, NetworkStream, StateStream
from avf.sentences.topology import Topology
from avf.sentences.utterances import Utterances
from avf.video import CropSettings


def by_modalities(stream: StateStream) -> dict[str, StateStream]:
    """`robust` as a whole and, if it has both modalities, with each alone."""
    if isinstance(stream, FusedStream):
        return {"audio+video": stream, "audio": stream.senses.heard, "video": stream.senses.seen}
    assert isinstance(stream, NetworkStream)
    return {stream.source: stream}


@dataclass
class SentenceModel:
    topology: Topology
    graph: WordGraph
    stream: StateStream
    balances: dict[str, Balance]  # for "audio", "video" and "audio+video", as far as it has them
    crop: CropSettings
    bank: np.ndarray | None  # the mel filters, if the model hears
    band: float | None  # in Hz

    @property
    def modalities(self) -> set[str]:
        return {modality for key in self.balances for modality in key.split("+")}

    @cached_property
    def _decoders(self) -> dict[str, Decoder]:
        return {
            key: Decoder(self.graph, self.topology, each) for key, each in self.balances.items()
        }

    def __call__(self, clips: Sequence[Clip], durations: Sequence[float]) -> list[Hypothesis]:
        """The `clips` all have the same modalities, and last so many seconds."""
        spans = [padded_span((0, duration), 0, (0, duration)) for duration in durations]
        lengths, sources = [length for _, length in spans], {}
        if clips[0].sound is not None and self.bank is not None:
            sources["audio"] = list(token_frames(EXTRACTORS["mel"], clips, spans, bank=self.bank))
        if clips[0].times is not None:
            sources["video"] = list(token_frames(EXTRACTORS["lips"], clips, spans))
        modalities, utterances = "+".join(sources), Utterances(np.array(lengths), sources)
        stream, decode = by_modalities(self.stream)[modalities], self._decoders[modalities]
        return [found for batch in utterances.batches() for found in decode(stream.score(batch))]
