"""The `Sentences`, and the `Survey` of the decoded corpus."""

from dataclasses import replace
from pathlib import Path

from avf import archive
from avf.corpus.decoded import Decoded
from avf.corpus.items import Items
from avf.corpus.screening import Usable
from avf.corpus.words import Word
from avf.errors import AvfError
from avf.recognition.steps.tokens import surveyed
from avf.sentences.steps.records import Sentences
from avf.sentences.topology import Reference


def _as_one_token(clip: Usable) -> Usable:
    whole = (0, clip.utterance.duration)
    utterance = replace(clip.utterance, labels=[0])
    return replace(clip, utterance=utterance, words=[Word("", *whole, {})], recorded=whole)


def _reference(clip: Usable) -> Reference:
    times = [(word.start, word.end) for word in clip.utterance.words]
    return Reference(clip.utterance.sentence, times or None)


def run(
    output: dict[str, Path],
    *,
    overview: Path,
    utterances: list[Path],
    sounds: list[Path],
    tracks: list[Path],
    band: float | None,
) -> None:
    decoded = Decoded.from_files(sounds, tracks)
    corpus, usable, survey = surveyed(overview, utterances, decoded, band)
    items = Items.of(map(_as_one_token, usable))
    if len(set(items.fold)) < 2:
        reasons = (f"{name}: {why}" for name, why in survey.excluded.items())
        raise AvfError(*reasons, "without these rows, only one fold is left")
    survey.excluded = corpus.left_out | survey.excluded
    archive.save(output["survey"], survey)
    references = list(map(_reference, usable))
    archive.save(output["tokens"], Sentences(items, corpus.vocabulary, corpus.folds, references))
