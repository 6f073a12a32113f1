"""The `Tokens`, and the `Survey` of the decoded corpus."""

from pathlib import Path

from avf import archive
from avf.corpus.decoded import Decoded
from avf.corpus.items import Items
from avf.corpus.listings import Overview, Utterance, read_listing
from avf.corpus.screening import Usable, require_few_faults, screen
from avf.corpus.survey import Survey, take_survey
from avf.errors import AvfError
from avf.evaluation.splits import untrainable
from avf.recognition.tokens import Tokens


def surveyed(
    overview: Path, utterances: list[Path], decoded: Decoded, band: float | None
) -> tuple[Overview, list[Usable], Survey]:
    """The clips without a fault. The survey has the others."""
    corpus = read_listing(overview, Overview)
    listed = [row for path in utterances for row in read_listing(path, list[Utterance])]
    usable, faults = screen(listed, decoded, hears=corpus.hears)
    survey = take_survey(usable, corpus.faults | faults, band)
    require_few_faults(survey.excluded, corpus.rows)
    return corpus, [clip for clip in usable if clip.utterance.id not in survey.excluded], survey


def run(
    output: dict[str, Path],
    *,
    overview: Path,
    utterances: list[Path],
    sounds: list[Path],
    tracks: list[Path],
    alignments: list[Path],
    band: float | None,
) -> None:
    decoded = Decoded.from_files(sounds, tracks, alignments)
    corpus, usable, survey = surveyed(overview, utterances, decoded, band)
    items = Items.of(usable)
    labels, folds = items.label.tolist(), items.fold.tolist()
    if problems := untrainable(corpus.vocabulary, labels, folds, corpus.folds):
        raise AvfError(*(f"{name}: {why}" for name, why in survey.excluded.items()), *problems)
    survey.excluded = corpus.left_out | survey.excluded
    archive.save(output["survey"], survey)
    archive.save(output["tokens"], Tokens(items, corpus.vocabulary, corpus.folds))
