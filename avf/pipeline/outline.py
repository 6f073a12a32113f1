"""A checked corpus, as the rules and the jobs get it.

The rules expand over an `Outline`. The jobs read listings, which are JSON files of the records in
`avf.corpus.listings`.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from avf.corpus.checked import Corpus, by_speaker, hours
from avf.corpus.listings import Overview, StoredFiles, Transcripts
from avf.corpus.rows import CheckedRow
from avf.corpus.sources import Source
from avf.pipeline import WORK

EVERYONE = "all"  # in place of a speaker
NO_FOLD = "none"  # the final model's
TUNING_NOISE = "white"


@dataclass
class Speaker:
    hours: float  # of recordings
    items: int
    media_rules: list[str]  # those of `sound`, `track` and `align` that the speaker needs
    needs_detector: bool


@dataclass
class NoiseSource:
    name: str
    file: Source | None  # None for a built-in noise


@dataclass
class Outline:
    """The keys of `speakers`, `folds` and `noises` are their names as paths have them."""

    methods: list[str]
    clean_only: list[str]  # methods that cannot hear noise
    needs: list[str]  # the modalities that the methods use
    speakers: dict[str, Speaker]
    folds: dict[str, str]
    noises: dict[str, NoiseSource]
    tested_noises: list[str]
    phones: list[int] | None
    item_hours: float
    has_annotators: bool

    @property
    def needs_detector(self) -> bool:
        return any(speaker.needs_detector for speaker in self.speakers.values())


def names_in_paths(names: Sequence[str], reserved: Iterable[str] = ()) -> list[str]:
    """Users' text reaches a path or a command line only if it is plain, and unique in any case."""
    uses = Counter(name.casefold() for name in (*names, *reserved))
    found = []
    for name in names:
        plain = re.sub(r"[^A-Za-z0-9_.-]", "_", name)[:40]
        if plain != name or uses[name.casefold()] > 1:
            plain += "_" + hashlib.sha256(name.encode()).hexdigest()[:6]
        found.append(plain)
    return found


def snr_in_path(snr: float) -> str:
    return np.format_float_positional(snr, trim="-")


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
    for name, feature in corpus.settings.features.items():
        files = {row.id: corpus.files.source(row.row.features[name]) for row in used}
        listings[f"stored/source={name}"] = StoredFiles(feature.rate, files)
    return listings


def _noises(corpus: Corpus) -> dict[str, NoiseSource]:
    settings = corpus.settings.noises
    taken = [] if any(n.name == TUNING_NOISE and not n.file for n in settings) else [TUNING_NOISE]
    names = names_in_paths([noise.name for noise in settings], taken)
    return {
        name: NoiseSource(noise.name, corpus.files.source(noise.file) if noise.file else None)
        for name, noise in zip(names, settings, strict=True)
    }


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
        rules = {"sound": "sounds", "track": "pictures", "align": "transcripts"}
        labels = [label for row in used[name] for label in corpus.labels[row.id]]
        speakers[speaker] = Speaker(
            hours=hours(readable[name]),
            items=len(labels) - labels.count(None),
            media_rules=[rule for rule, kind in rules.items() if kind in kinds],
            needs_detector=corpus.needs_detector(readable[name]),
        )
        item_hours += hours(used[name]) * speakers[speaker].items / len(labels)
    noises = _noises(corpus)
    is_tested_in_noise = corpus.settings.snrs and set(corpus.methods) - set(corpus.clean_only)
    outline = Outline(
        methods=corpus.methods,
        clean_only=corpus.clean_only,
        needs=sorted(corpus.needs),
        speakers=speakers,
        folds=dict(zip(names_in_paths(corpus.folds, [NO_FOLD]), corpus.folds, strict=True)),
        noises={TUNING_NOISE: NoiseSource(TUNING_NOISE, None)} | noises,
        tested_noises=list(noises) if is_tested_in_noise else [],
        phones=corpus.phones,
        item_hours=item_hours,
        has_annotators=bool(corpus.agreement),
    )
    return outline, listings
