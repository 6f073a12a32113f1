"""A study's two findings: what video adds, and which method is best."""

import numpy as np

from avf.audio_forms import audio_form
from avf.conditions import CLEAN
from avf.report.comparisons import relation
from avf.report.page import Finding
from avf.report.prose import listed
from avf.report.results import Results, condition_name, estimate
from avf.report.table import number


def _in_conditions(results: Results, method: str, baseline: str | None = None) -> list[str]:
    """On clean speech and in the hardest noise."""
    if not results.noises:
        return []
    rates, sentences = results.rates.set_index(["method", "noise", "snr"])[results.value], []
    for noise, snr in (CLEAN[:2], results.hardest()):
        where = "On clean speech"
        if np.isfinite(snr):
            where = f"In the hardest noise, {condition_name(noise, snr)},"
        figure = f"{number(rates[method, noise, snr])}%"
        if baseline:
            figure += f", against {number(rates[baseline, noise, snr])}%"
        sentences.append(f"{where} it has {figure}.")
    return sentences


def _lacking_forms(results: Results) -> list[str]:
    table, features = results.method_table, results.features
    lacking = {
        entry.method: audio_form(table[entry.method], table, features)
        for entry in results.entries
        if entry.name in results.complete and entry.name not in results.audio_forms
    }
    forms = list(dict.fromkeys(filter(None, lacking.values())))
    fused = [results.title_of(method) for method, form in lacking.items() if form]
    if not fused:
        return []
    return [f"To tell that for {listed(fused)}, add {listed(forms)} to the methods."]


def _what_video_adds(results: Results) -> Finding | None:
    question, forms, lacking = "What video adds", results.audio_forms, _lacking_forms(results)
    if not forms:
        return Finding(question, lacking[0]) if lacking else None
    method = next(name for name in results.ranked["method"] if name in forms)
    form = forms[method]
    ours, theirs = (number(results.mean(name).value) for name in (method, form))
    answer = (
        f"The {results.overall} of {results.title(method)} is {ours}%, against {theirs}% for its "
        f"audio-only form: {relation(results, method, form)}."
    )
    details = _in_conditions(results, method, form)
    if len(forms) > 1:
        reductions = [estimate(results.reduction(*pair), "reduction") for pair in forms.items()]
        helps = sum(each.low > 0 for each in reductions)
        harms = sum(each.high < 0 for each in reductions)
        harm = f", and clearly harms {harms}" if harms else ""
        details.append(
            f"Video clearly helps {helps or 'none'} of the {len(forms)} fused methods{harm}."
        )
    return Finding(question, answer, details + lacking)


def _which_is_best(results: Results, *, with_conditions: bool) -> Finding:
    best, *others = results.ranked["method"]
    mean, title = results.mean(best), results.title(best)
    figure, details = f"{number(mean.value)}% (95% interval {mean.interval}%)", []
    caveat = ""
    if others:
        answer = f"{title} has the lowest {results.overall}: {figure}."
        second = f"{results.title(others[0])}, with {number(results.mean(others[0]).value)}%"
        if not results.reduction(best, others[0]).ci_low > 0:
            caveat = f"Its lead over {results.title(others[0])} is not clear."
        if results.mean(others[0]).value == mean.value:
            details.append(f"It ties with {results.title(others[0])}.")
        else:
            details.append(f"Next is {second}. The best is {relation(results, best, others[0])}.")
    else:
        answer = f"The {results.overall} of {title} is {figure}."
    if with_conditions:
        details += _in_conditions(results, best)
    if results.unranked:
        names = listed([results.title(name) for name in results.unranked])
        details.append(f"Not ranked, because stored features lack some conditions: {names}.")
    return Finding("Which method is best" if others else "The result", answer, details, caveat)


def findings(results: Results) -> list[Finding]:
    video = _what_video_adds(results)
    best = _which_is_best(results, with_conditions=results.best not in results.audio_forms)
    return [video, best] if video else [best]
