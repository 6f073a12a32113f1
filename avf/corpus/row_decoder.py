"""Decoding, tracking and aligning rows as a run's jobs would, but without storing anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from avf.corpus.decoded import Decoded, Fault, Sound, Tracked
from avf.corpus.listings import PictureSpan, SoundSpan
from avf.corpus.rows import CheckedRow
from avf.corpus.screening import misfit
from avf.corpus.sounds import decode_sounds, measured, unmeasured
from avf.video import CropSettings

if TYPE_CHECKING:  # these are slow to import, and many callers need neither
    from avf.corpus.aligner import Aligner
    from avf.video.faces import Detector


@dataclass
class RowDecoder:
    """`face_model` is the detector's file, or why there is none. None if no row needs it."""

    crop: CropSettings
    face_model: str | Fault | None
    lexicon: Mapping[str, list[str]] = field(default_factory=dict)
    aligner_model: str | None = None
    verify: bool = True
    samples_suffice: bool = False  # for a row with word times

    @cached_property
    def _aligner(self) -> "Aligner":
        from avf.corpus.aligner import Aligner

        return Aligner(self.lexicon, self.aligner_model, verify=self.verify)

    @cached_property
    def _detector(self) -> "Detector | None":
        from avf.video.faces import Detector

        return Detector(self.face_model) if isinstance(self.face_model, str) else None

    def _pictures(self, spans: list[PictureSpan]) -> Mapping[str, Tracked | Fault]:
        if isinstance(self.face_model, Fault):
            return {span.id: self.face_model for span in spans}
        from avf.corpus.pictures import track_mouths

        return dict(track_mouths(spans, self.crop, self._detector))

    def __call__(self, rows: Sequence[CheckedRow]) -> Decoded:
        """All that the rows have. To save time, take from them what is not needed."""
        words = {row.id: row.words for row in rows}

        def measure(decoded: np.ndarray, span: SoundSpan) -> Sound | Fault:
            if self.samples_suffice and words[span.id]:
                sound = unmeasured(decoded, span)
                # Words may only seem to miss the speech, beside a loud prompt tone.
                if isinstance(sound, Fault) or not misfit(sound, words[span.id]):
                    return sound
            return measured(decoded, span)

        sounds = dict(decode_sounds((row.sound for row in rows if row.sound), measure))
        seen = [row.picture for row in rows if row.picture]
        aligned = {
            row.id: self._aligner(sounds[row.id], row.transcript)
            for row in rows
            if row.sound and row.is_spelt_in(self.lexicon)
        }
        return Decoded(sounds, self._pictures(seen) if seen else {}, aligned)
