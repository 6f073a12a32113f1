"""The methods paragraph, and its short form under the findings, from a run's settings."""

from collections.abc import Iterator
from pathlib import Path

from avf.audio.band import kilohertz
from avf.config_parts import BUILT_IN_LEVELS
from avf.problems import by_reason
from avf.report.plots import tick_text
from avf.report.results import Results, StudyText

MOST_REASONS = 5
PROTOCOLS = {
    "held_out": "Held-out protocol: no test label affected any model or choice.",
    "published": (
        "Published protocol: settings were tuned on the test data, as in the papers, so the "
        "figures may be optimistic."
    ),
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: list[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def _material(results: Results, told: StudyText) -> str:
    corpus = "a synthetic corpus" if results.synthetic else Path(results.settings.corpus).name
    return f"{told.items} by {counted(results.speakers, 'speaker')}, from {corpus}"


def _intervals(results: Results) -> str:
    if results.speakers >= 3:
        return (
            "Intervals are from a jackknife over speakers, with Student's t, and at least as wide "
            "as resampling the utterances makes them."
        )
    these = "this speaker" if results.speakers == 1 else "these speakers"
    return f"Intervals are from resampling the utterances, and hold for {these} only."


def _left_out(results: Results) -> str:
    if not (excluded := results.survey.excluded):
        return "No row was left out."
    reasons = [f"{reason} ({len(ids):,})" for reason, ids in by_reason(excluded).items()]
    if len(reasons) > MOST_REASONS:
        reasons[MOST_REASONS - 1 :] = [f"and {len(reasons) - MOST_REASONS + 1} rarer reasons"]
    verb = "was" if len(excluded) == 1 else "were"
    rows = f"Of {results.overview.rows:,} rows, {len(excluded):,} {verb} left out"
    return f"{rows}: {'; '.join(reasons)}."


def about(results: Results, told: StudyText) -> str:
    tested = _material(results, told)
    if band := results.survey.band:
        tested += f", with sound up to {kilohertz(band)}"
    sentences = [f"Tested on {tested}.", _left_out(results)]
    if results.whole:
        shown = f"{len(results.entries)} of the {len(results.whole.entries)} methods"
        sentences.append(f"The figures and tables show {shown}, as report.methods asks.")
    return " ".join([*sentences, PROTOCOLS[results.protocol], _intervals(results)])


def _folds(results: Results) -> str:
    settings = results.settings
    if settings.split == "manifest":
        return f"The manifest set {counted(len(results.overview.folds), 'test fold')}."
    return f"The {settings.split} were divided into {settings.folds} folds, each tested in turn."


def _ideas(results: Results) -> Iterator[str]:
    """On what the config adds to the built-in methods and conditions."""
    settings, table = results.settings, results.method_table
    for name in results.degradations:
        levels = listed([tick_text(level) for level in settings.degradations[name].levels])
        unit = f" ({BUILT_IN_LEVELS[name][2]})" if name in BUILT_IN_LEVELS else ""
        yield f"Each condition was repeated under the degradation {name} at {levels}{unit}."
    for name in sorted({name for method in results.methods for name in table[method].features}):
        feature = settings.features[name]
        if not feature.is_stored:
            key = f"features.{name}.{'encoder' if feature.encoder else 'function'}"
            origins = " or ".join(Path(origin).name for origin in results.values_of(key))
            yield f"The features {name} came from {origins}."
        elif feature.modality != "video" and results.clean_only:
            yield f"Methods with the stored features {name} were tested on clean speech only."
    for name in sorted(results.methods & settings.fusions.keys()):
        fusion = settings.fusions[name]
        yield f"The rule {name} ({Path(fusion.function).name}) fused {listed(fusion.streams)}."
    for key in settings.sweep:
        if values := [entry.values[key] for entry in results.entries if key in entry.values]:
            yield f"The setting {key} was swept over {listed(list(dict.fromkeys(values)))}."


def methods_paragraph(results: Results, told: StudyText, version: str) -> str:
    sentences = [
        f"We tested {_material(results, told)}, with avf {version} (seed {results.config.seed}).",
        _left_out(results),
        told.splits or _folds(results),
    ]
    if results.noises:
        snrs = listed(list(map(tick_text, results.settings.snrs)))
        sentences.append(
            f"Noise ({', '.join(results.noises)}) was added at {snrs} dB SNR, measured from "
            "the ITU-T P.56 active speech level after G.712 filtering."
        )
    if band := results.survey.band:
        limited = "Speech and noise were" if results.noises else "Speech was"
        bands = " or ".join(kilohertz(each or band) for each in results.values_of("band"))
        sentences.append(f"{limited} limited to the band up to {bands}.")
    if results.stand_ins:
        sentences.append(
            "Synthetic stand-ins with the long-term spectra of NOISEX-92 served for "
            f"{listed(results.stand_ins)}."
        )
    sentences += [*told.methods, *_ideas(results)]
    return " ".join([*sentences, PROTOCOLS[results.protocol], _intervals(results)])
