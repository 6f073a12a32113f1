"""The findings and the methods paragraph, made from a run's numbers and settings."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from avf.audio.band import kilohertz
from avf.conditions import CLEAN
from avf.config_parts import BUILT_IN_LEVELS
from avf.report.page import Chapter, number
from avf.report.plots import tick_text
from avf.report.results import Results, StudyText, condition_name, span
from avf.sweeps import first_of

PROTOCOLS = {
    "held_out": "Held-out protocol: no test label affected any model or choice.",
    "published": (
        "Published protocol: settings were tuned on the test data, as in the papers, so the "
        "figures may be optimistic."
    ),
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(items: list[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def _against(results: Results, baseline: str, role: str) -> str:
    row, name = results.reduction(results.best, baseline), f"{results.title(baseline)}{role}"
    if not row.reduction > 0:
        return f"It ties with {name}."
    verdict = "a clear difference" if row.ci_low > 0 else "which could be chance"
    return (
        f"That is {number(row.reduction, 0)}% below {name} (95% interval {span(row, 0)}%), "
        f"{verdict}."
    )


def _in_condition(results: Results, noise: str, snr: float, audio: str) -> str:
    rates = results.rates.set_index(["method", "noise", "snr"])[results.value]
    where = "On clean speech"
    if np.isfinite(snr):
        where = f"In the hardest noise, {condition_name(noise, snr)},"
    sentence = f"{where} its {results.measure} is {number(rates[results.best, noise, snr])}%"
    if audio != results.best:
        sentence += f", against {number(rates[audio, noise, snr])}% for {results.title(audio)}"
    return f"{sentence}."


def _findings(results: Results) -> list[str]:
    ranked, best = list(results.ranked.itertuples()), results.best
    mean = f"mean {results.measure}" if results.conditions > 1 else results.measure
    figure = f"{number(ranked[0].mean)}% (95% interval {span(ranked[0])}%)"
    if len(ranked) > 1:
        sentences = [
            f"{results.title(best)} has the lowest {mean}: {figure}.",
            _against(results, ranked[1].method, ", the next best"),
        ]
    else:
        only = (
            "the only method tested in every condition" if results.unranked else "the only method"
        )
        sentences = [f"{results.title(best)} is {only}. Its {mean} is {figure}."]
    audio = first_of(results.study.audio_baselines, results.entries) or best
    if audio not in [row.method for row in ranked[:2]]:
        sentences.append(_against(results, audio, ""))
    if results.noises:
        sentences.append(_in_condition(results, CLEAN.noise, CLEAN.snr, audio))
        sentences.append(_in_condition(results, *results.hardest(), audio))
    if results.unranked:
        names = _listed([results.title(name) for name in results.unranked])
        sentences.append(f"Not ranked, because stored features lack some conditions: {names}.")
    return sentences


def _marks(results: Results) -> list[str]:
    marks = []
    if results.synthetic:
        marks.append("Synthetic data")
    if results.stand_ins:
        marks.append(f"Synthetic noise: {', '.join(results.stand_ins)}")
    if results.protocol == "published":
        marks.append("Tuned on the test data")
    return marks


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


def _about(results: Results, told: StudyText) -> str:
    tested, left_out = _material(results, told), "no row left out"
    if band := results.survey.band:
        tested += f", with sound up to {kilohertz(band)}"
    if excluded := len(results.survey.excluded):
        left_out = f"{excluded:,} of {results.overview.rows:,} rows left out"
    protocol = PROTOCOLS[results.protocol]
    return f"Tested on {tested}; {left_out}. {protocol} {_intervals(results)}"


def summarised(results: Results, told: StudyText) -> Chapter:
    """The study's chapter, headed by its findings."""
    return Chapter(
        name=results.study.name,
        title=results.study.title,
        blocks=told.blocks,
        findings=_findings(results) + told.findings,
        about=_about(results, told),
        marks=_marks(results),
        headline=results.headline(),
    )


def _folds(results: Results) -> str:
    settings = results.settings
    if settings.split == "manifest":
        return f"The manifest set {counted(len(results.overview.folds), 'test fold')}."
    return f"The {settings.split} were divided into {settings.folds} folds, each tested in turn."


def _ideas(results: Results) -> Iterator[str]:
    """On what the config adds to the built-in methods and conditions."""
    settings, table = results.settings, results.settings.method_table()
    for name in results.degradations:
        levels = _listed([tick_text(level) for level in settings.degradations[name].levels])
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
        yield f"The rule {name} ({Path(fusion.function).name}) fused {_listed(fusion.streams)}."
    for key in settings.sweep:
        if values := [entry.values[key] for entry in results.entries if key in entry.values]:
            yield f"The setting {key} was swept over {_listed(list(dict.fromkeys(values)))}."


def methods_paragraph(results: Results, told: StudyText, version: str) -> str:
    sentences = [
        f"We tested {_material(results, told)}, with avf {version} (seed {results.config.seed}).",
        told.splits or _folds(results),
    ]
    if results.noises:
        snrs = _listed([f"{snr:g}".replace("-", "−") for snr in results.settings.snrs])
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
            f"{_listed(results.stand_ins)}."
        )
    sentences += [*told.methods, *_ideas(results)]
    return " ".join([*sentences, PROTOCOLS[results.protocol], _intervals(results)])
