"""The `Tokens`, and the `Survey` of the decoded corpus."""

from pathlib import Path

from avf import archive
from avf.corpus.decoded import Decoded
from avf.corpus.items import Items
from avf.corpus.listings import Overview, Utterance, read_listing
from avf.corpus.screening import require_few_faults, screen
from avf.corpus.survey import take_survey
from avf.errors import AvfError
from avf.evaluation.splits import untrainable
from avf.recognition.tokens import Tokens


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
    corpus = read_listing(overview, Overview)
    listed = [row for path in utterances for row in read_listing(path, list[Utterance])]
    decoded = Decoded.from_files(sounds, tracks, alignments)
    usable, faults = screen(listed, decoded, hears=corpus.hears)
    survey = take_survey(usable, corpus.faults | faults, band)
    require_few_faults(survey.excluded, corpus.rows)
    items = Items.of(clip for clip in usable if clip.utterance.id not in survey.excluded)
    labels, folds = items.label.tolist(), items.fold.tolist()
    if problems := untrainable(corpus.vocabulary, labels, folds, corpus.folds):
        raise AvfError(*(f"{name}: {why}" for name, why in survey.excluded.items()), *problems)
    survey.excluded = corpus.left_out | survey.excluded
    archive.save(output["survey"], survey)
    archive.save(output["tokens"], Tokens(items, corpus.vocabulary, corpus.folds))
