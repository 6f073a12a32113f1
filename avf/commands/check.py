"""`avf check`: the quick check that a run begins with, then a decoding of every clip."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from avf.audio.band import kilohertz
from avf.config import DEMO
from avf.config_file import ConfigFile
from avf.corpus.batches import Batch, batches_of, on_all_cores
from avf.corpus.checked import Corpus, by_speaker, hours
from avf.corpus.file_cache import FileCache
from avf.corpus.listings import Utterance
from avf.corpus.quick_check import check_corpora, listing_problems, require_no_problems
from avf.corpus.rows import CheckedRow
from avf.corpus.screening import Usable, require_few_faults, screen
from avf.corpus.survey import take_survey
from avf.errors import AvfError
from avf.pipeline.clips import band_within
from avf.pipeline.folder import require_owner
from avf.pipeline.result_files import require_ours
from avf.terminal import Progress, note_corpus
from avf.video import CropSettings
from avf.video.face_model import fetch_face_model

if TYPE_CHECKING:
    from avf.corpus.row_decoder import RowDecoder


def _screened_batch(
    batch: Batch, utterances: dict[str, Utterance], decode: "RowDecoder", *, hears: bool
) -> tuple[list[Usable], dict[str, str]]:
    usable = []
    faults: dict[str, str] = {}
    for rows in batch:
        passed, its_faults = screen([utterances[row.id] for row in rows], decode(rows), hears=hears)
        usable += passed
        faults |= its_faults
    return usable, faults


def _screened(corpus: Corpus) -> Iterator[tuple[list[Usable], dict[str, str]]]:
    """As a run's jobs would decode and screen them, but without storing any."""
    from avf.corpus.row_decoder import RowDecoder  # slow to import, and --quick needs none

    config, face_model = corpus.config, None
    if corpus.needs_detector(corpus.used):
        face_model = config.face_model or str(fetch_face_model())
    crop, aligner = CropSettings(corpus.settings.framing), config.aligner
    decode = RowDecoder(crop, face_model, corpus.lexicon, aligner.model, aligner.verify)

    def needed(row: CheckedRow) -> CheckedRow:
        sound = row.sound if corpus.needs_sound([row]) else None
        return replace(row, sound=sound, picture=row.picture if "video" in corpus.needs else None)

    utterances, tasks = {row.id: corpus.utterance(row) for row in corpus.used}, []
    for batch in batches_of(map(needed, corpus.used)):
        its_own = {row.id: utterances[row.id] for rows in batch for row in rows}
        tasks.append(
            partial(_screened_batch, batch, its_own, decode, hears="audio" in corpus.needs)
        )
    return on_all_cores(tasks)


def _check_content(corpus: Corpus) -> float | None:
    """Add what a run would find to the corpus's faults and problems. Returns its band."""
    usable, known = [], len(corpus.faults)
    progress = Progress("clips decoded")
    for passed, faults in _screened(corpus):
        usable += passed
        corpus.faults |= faults
        progress(len(usable) + len(corpus.faults) - known, len(corpus.used))
    survey = take_survey(usable, corpus.faults, corpus.settings.band)
    corpus.faults = survey.excluded
    for band in corpus.settings.sweep.get("band", ()):
        band_within(survey.band, band)
    if len(corpus.faults) > known:
        require_few_faults(corpus.faults, corpus.row_count)
        if corpus.study.untrainable and not corpus.problems:
            corpus.problems += corpus.study.untrainable(corpus)
    return survey.band


def _summary(corpus: Corpus, band: float | None) -> str:
    settings = corpus.settings
    rows = [row for row in corpus.used if row.id not in corpus.faults]
    facts = [
        f"{len(rows):,} of {corpus.row_count:,} rows in use",
        f"{len(by_speaker(rows))} speakers",
        f"{60 * hours(rows):.1f} min",
        corpus.study.count_items(corpus),
    ]
    if band:
        facts.append(f"sound up to {kilohertz(band)}")
    if settings.corpus == DEMO:
        facts.append("of the synthetic demo corpus, which the run makes")
    conditions = max((entry.conditions for entry in corpus.entries), default=1)
    repeats = getattr(settings, "repeats", 0)
    splits = f"{len(corpus.folds)} folds" if corpus.folds else f"{repeats} splits"
    return (
        f"{corpus.study.name}: {', '.join(facts)}\n"
        f"  grid: {len(corpus.entries)} methods × {conditions} conditions × {splits}"
    )


def _folder_problems(config_file: ConfigFile) -> list[str]:
    output = Path(config_file.config.output)
    try:
        require_ours(output)
        require_owner(output, config_file.path)
    except AvfError as error:
        return error.problems
    return []


def check_config(path: Path, *, quick: bool) -> None:
    config_file = ConfigFile(path)
    corpora, summaries = check_corpora(config_file, FileCache()), []
    for corpus in corpora:
        band = None
        if not quick and corpus.settings.corpus != DEMO:
            with listing_problems(corpus):
                band = _check_content(corpus)
        note_corpus(corpus.notes, corpus.faults | corpus.left_out)
        if corpus.row_count:
            summaries.append(_summary(corpus, band))
    print(*summaries, sep="\n", flush=True)
    require_no_problems(corpora, *_folder_problems(config_file))
    print("No problems.")
