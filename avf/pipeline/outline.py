"""A checked corpus, as the rules and the jobs get it.

The rules expand over an `Outline`. The jobs read listings, which are JSON files of the records in
`avf.corpus.listings`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from avf.audio import TUNING_SNRS
from avf.corpus.checked import Corpus, by_speaker, hours
from avf.corpus.listings import Overview, StoredFiles, Transcripts
from avf.corpus.rows import CheckedRow
from avf.corpus.sources import Source
from avf.files import names_in_paths
from avf.pipeline import WORK
from avf.plugins.loading import OwnCode
from avf.seeds import draw
from avf.sweeps import Entry

EVERYONE = "all"  # in place of a speaker
NO_FOLD = "none"  # the final model's
BRIEF_HOURS = 3 / 60  # of a speaker
LEAST_BATCHES, BATCH_HOURS = 4, 0.25


@dataclass
class Speaker:
    hours: float  # of recordings
    items: int
    unlabelled: int  # rows, none of whose words is an item
    media_rules: list[str]  # those of `sound`, `track`, `mouths` and `align` that the speaker needs
    needs_detector: bool
    media_job: str  # that decodes and tracks for the speaker: the own name, or a batch's


@dataclass
class NoiseSource:
    name: str
    file: Source | None  # None for a built-in noise


@dataclass
class Outline:
    """The keys of `speakers`, `folds` and `noises` are their names as paths have them."""

    entries: list[Entry]  # the methods, each with every value that a sweep gives it
    modalities: list[str]  # that the corpus has
    needs: list[str]  # those that the methods use
    own_code: dict[str, OwnCode]  # of the user's functions, by location
    encoder_folders: dict[str, Source]  # by path
    grammars: dict[str, Source]  # likewise
    speakers: dict[str, Speaker]
    folds: dict[str, str]
    noises: dict[str, NoiseSource]
    tested_noises: list[str]
    phones: dict[str, list[int] | None]  # by lexicon, which may be ""
    item_hours: float
    vocabulary_size: int
    has_annotators: bool

    @property
    def needs_detector(self) -> bool:
        return any(speaker.needs_detector for speaker in self.speakers.values())


def listing_paths(study: str, kind: str, speakers: Iterable[str]) -> list[str]:
    if kind == "overview":
        return [f"{WORK}/{study}/corpus/overview.json"]
    return [f"{WORK}/{study}/corpus/{kind}/speaker={speaker}.json" for speaker in speakers]


def _speaker_listings(
    corpus: Corpus, used: list[CheckedRow], readable: list[CheckedRow]
) -> dict[str, object]:
    """All `readable` rows are decoded, so a new vocabulary or new labels decode nothing again."""
    listings: dict[str, object] = {"utterances": [corpus.utterance(row) for row in used]}
    if corpus.needs_sound(used):
        listings["sounds"] = [row.sound for row in readable if row.sound]
    if "video" in corpus.needs:
        listings["pictures"] = [row.picture for row in readable if row.picture]
    if transcripts := {row.id: row.transcript for row in used if row.transcript}:
        words = sorted({word for transcript in transcripts.values() for word in transcript})
        listings["transcripts"] = Transcripts(transcripts, {w: corpus.lexicon[w] for w in words})
    for name, feature in corpus.settings.stored_features.items():
        assert feature.rate
        files = {row.id: corpus.files.source(row.row.features[name]) for row in used}
        listings[f"stored/source={name}"] = StoredFiles(feature.rate, files)
    return listings


def _noises(corpus: Corpus) -> dict[str, NoiseSource]:
    settings = corpus.settings.noises
    taken = TUNING_SNRS.keys() - {noise.name for noise in settings if not noise.file}
    names = names_in_paths([noise.name for noise in settings], taken)
    return {
        name: NoiseSource(noise.name, corpus.files.source(noise.file) if noise.file else None)
        for name, noise in zip(names, settings, strict=True)
    }


def _batch(speakers: dict[str, Speaker]) -> None:
    """A job's imports take longer than a brief speaker's decoding, so many such share a few jobs.

    A speaker's batch follows from the name, until the corpus doubles. Transcripts are slow to align
    again, so their speakers stay apart.
    """
    brief = {
        name: speaker
        for name, speaker in speakers.items()
        if speaker.hours < BRIEF_HOURS and "align" not in speaker.media_rules
    }
    batches, total = LEAST_BATCHES, sum(speaker.hours for speaker in brief.values())
    while batches * BATCH_HOURS < total:
        batches *= 2
    if len(brief) > 2 * batches:
        for name, speaker in brief.items():
            speaker.media_job = f"batch+{draw(0, name) % batches + 1}"


def outline_of(corpus: Corpus) -> tuple[Outline, dict[str, object]]:
    """Also gives the corpus's listings, by path."""
    study, used, readable = corpus.study.name, by_speaker(corpus.used), by_speaker(corpus.readable)
    overview = Overview(
        rows=corpus.row_count,
        vocabulary=corpus.vocabulary,
        folds=corpus.folds,
        hears="audio" in corpus.needs,
        faults=corpus.faults,
        left_out=corpus.left_out,
        agreement=corpus.agreement,
    )
    listings: dict[str, object] = {listing_paths(study, "overview", [])[0]: overview}
    speakers, item_hours = {}, 0.0
    for speaker, name in zip(names_in_paths(list(used), [EVERYONE]), used, strict=True):
        kinds = _speaker_listings(corpus, used[name], readable[name])
        listings |= {listing_paths(study, kind, [speaker])[0]: kinds[kind] for kind in kinds}
        rules = {
            "sound": "sounds",
            "track": "pictures",
            "mouths": "pictures",
            "align": "transcripts",
        }
        labels = [label for row in used[name] for label in corpus.labels[row.id]]
        speakers[speaker] = Speaker(
            hours=hours(readable[name]),
            items=len(labels) - labels.count(None),
            unlabelled=sum(set(corpus.labels[row.id]) == {None} for row in used[name]),
            media_rules=[rule for rule, kind in rules.items() if kind in kinds],
            needs_detector=corpus.needs_detector(readable[name]),
            media_job=speaker,
        )
        item_hours += hours(used[name]) * speakers[speaker].items / len(labels)
    if corpus.study.pools_speakers:
        _batch(speakers)
    noises = _noises(corpus)
    is_tested_in_noise = corpus.settings.snrs and any(e.conditions > 1 for e in corpus.entries)
    outline = Outline(
        entries=corpus.entries,
        modalities=corpus.modalities,
        own_code=corpus.own_code,
        encoder_folders=corpus.encoder_folders,
        grammars=corpus.grammars,
        needs=sorted(corpus.needs),
        speakers=speakers,
        folds=dict(zip(names_in_paths(corpus.folds, [NO_FOLD]), corpus.folds, strict=True)),
        noises={name: NoiseSource(name, None) for name in TUNING_SNRS} | noises,
        tested_noises=list(noises) if is_tested_in_noise else [],
        phones=corpus.phones,
        item_hours=item_hours,
        vocabulary_size=len(corpus.vocabulary),
        has_annotators=bool(corpus.agreement),
    )
    return outline, listings
