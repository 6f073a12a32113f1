"""The `Survey` of the prominence corpus. No classifier waits for this job."""

from pathlib import Path

from avf import archive
from avf.corpus.listings import Overview, read_listing
from avf.corpus.screening import require_few_faults
from avf.corpus.survey import mixed_bands, take_survey
from avf.errors import AvfError
from avf.prominence.steps.records import SpeakerScreening, SpeakerWords


def run(
    output: Path, *, overview: Path, words: list[Path], screenings: list[Path], band: float | None
) -> None:
    corpus = read_listing(overview, Overview)
    usable, faults = [], dict(corpus.faults)
    left_out: dict[str, str] = {}
    bands, count = {}, 0
    for words_path, screening_path in zip(words, screenings, strict=True):
        speaker = archive.load(words_path, SpeakerWords)
        screening = archive.load(screening_path, SpeakerScreening)
        usable += screening.usable
        faults |= screening.faults
        left_out |= screening.left_out
        count += len(speaker.items)
        if speaker.band:
            bands[screening.usable[0].utterance.speaker] = speaker.band
    survey = take_survey(usable, faults, band)
    if len(set(bands.values())) > 1:
        raise AvfError(mixed_bands(bands, "speakers"))
    require_few_faults(faults, corpus.rows)
    if not count:
        raise AvfError(*sorted(set(left_out.values())), "no speaker is left")
    survey.excluded = corpus.left_out | faults | left_out
    archive.save(output, survey)
