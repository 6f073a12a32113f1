"""The findings and the methods paragraph, made from a run's numbers and settings."""

from pathlib import Path

import numpy as np

from avf.audio.band import kilohertz
from avf.report.page import number
from avf.report.results import Results, condition_name, span

PROTOCOLS = {
    "held_out": "Held-out protocol: no test label affected any model or choice.",
    "published": (
        "Published protocol: settings were tuned on the test data, as in the papers, so the "
        "figures may be optimistic."
    ),
}


def _count(count: int, noun: str) -> str:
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


def findings(results: Results) -> list[str]:
    ranked, best, measure = list(results.ranked.itertuples()), results.best, results.measure
    mean = f"mean {measure}" if results.noises else measure
    figure = f"{number(ranked[0].mean)}% (95% interval {span(ranked[0])}%)"
    everywhere = " tested in noise" if results.clean_only else ""
    claim = (
        f"has the lowest {mean}:"
        if len(ranked) > 1
        else f"is the only method{everywhere}. Its {mean} is"
    )
    sentences = [f"{results.title(best)} {claim} {figure}."]
    if len(ranked) > 1:
        sentences.append(_against(results, ranked[1].method, ", the next best"))
    audio = next(
        (m for m in ("audio", "audio_fldf_extended", "audio_ff") if m in results.complete), best
    )
    if audio not in [row.method for row in ranked[:2]]:
        sentences.append(_against(results, audio, ""))
    rates = results.rates.set_index(["method", "noise", "snr"])[results.value]
    for condition in (("clean", np.inf), results.hardest()) if results.noises else ():
        where = (
            f"In the hardest condition, {condition_name(*condition)},"
            if np.isfinite(condition[1])
            else "On clean speech"
        )
        other = f", against {number(rates[audio, *condition])}% for {results.title(audio)}" * (
            audio != best
        )
        sentences.append(f"{where} its {measure} is {number(rates[best, *condition])}%{other}.")
    if results.clean_only:
        names = _listed([results.title(name) for name in results.clean_only])
        sentences.append(f"Not ranked, because stored features cannot hear the noise: {names}.")
    return sentences


def marks(results: Results) -> list[str]:
    stand_ins = [f"Synthetic noise: {', '.join(results.stand_ins)}"] * bool(results.stand_ins)
    published = ["Tuned on the test data"] * (results.config["protocol"] == "published")
    return ["Synthetic data"] * results.synthetic + stand_ins + published


def _material(results: Results) -> str:
    if results.name == "recognition":
        items = (
            f"{_count(results.rates['tokens'].iloc[0], 'token')} of "
            f"{len(results.facts['vocabulary'])} words"
        )
    else:
        items = _count(results.rates["words"].iloc[0], "word")
    corpus = "a synthetic corpus" if results.synthetic else Path(results.settings["corpus"]).name
    return f"{items} by {_count(results.speakers, 'speaker')}, from {corpus}"


def _intervals(results: Results) -> str:
    if results.speakers >= 3:
        return (
            "Intervals are from a jackknife over speakers, with Student's t, and at least as wide "
            "as resampling the utterances makes them."
        )
    these = "this speaker" if results.speakers == 1 else "these speakers"
    return f"Intervals are from resampling the utterances, and hold for {these} only."


def about(results: Results) -> str:
    excluded = len(results.tables["excluded"])
    left_out = (
        f"{excluded:,} of {results.facts['rows']:,} rows left out"
        if excluded
        else "no row left out"
    )
    protocol = PROTOCOLS[results.config["protocol"]]
    band = f", with sound up to {kilohertz(results.band)}" if results.band else ""
    return f"Tested on {_material(results)}{band}; {left_out}. {protocol} {_intervals(results)}"


def _splits(results: Results) -> str:
    settings = results.settings
    if settings["split"] == "manifest":
        return f"The manifest set {_count(results.facts['folds'], 'test fold')}."
    if results.name == "prominence" and settings["split"] == "utterances":
        unit = "words" if results.config["protocol"] == "published" else "utterances"
        return (
            f"Each speaker's {unit} were split at random {_count(settings['repeats'], 'time')}, "
            "stratified, "
            f"with {settings['test_share']:.0%} for testing; scores were pooled over splits and "
            "speakers."
        )
    return (
        f"The {settings['split']} were divided into {settings['folds']} folds, each tested in turn."
    )


def _recognition(results: Results) -> list[str]:
    own, methods = results.settings, set(results.looks)
    papers = methods - {"robust", *own["features"]}
    sentences = []
    if papers - {"video"}:
        sentences.append(
            f"Acoustic features were {own['cepstra']} MFCCs and their deltas (25 ms every 10 ms, "
            "mean subtracted)."
        )
    if papers - {"audio"} and results.facts["tracks"]:
        sentences.append(
            f"Visual features were {own['lip_components']} principal components of the lip image "
            "and their deltas, interpolated to 100 Hz."
        )
    if methods - {"robust"}:
        sentences.append(
            "Words were modelled by left-to-right HMMs with "
            f"{_count(own['mixtures'], 'diagonal Gaussian')} a state, trained on clean speech."
        )
    if methods & {"cca_window", "two_level"}:
        taus = ", ".join(map(str, own["tau"]))
        taus = f"chosen from {taus}" if len(own["tau"]) > 1 else f"= {taus}"
        sentences.append(f"Windowed CCA (τ {taus} frames) was followed by MLLT.")
    if methods & {"li", "two_level"}:
        sentences.append(
            "Decision fusion weighted two streams per token with a network trained on clean "
            "speech and white noise at 20, 10 and 0 dB (after Lee and Ebrahimi)."
        )
    if "robust" in methods:
        sentences.append(
            "The robust method fused GMM and neural-network streams by their reliabilities; it "
            "was trained with made-up variation of the training tokens and never heard the test "
            "noises."
        )
    return sentences


def _prominence(results: Results) -> list[str]:
    own, kappa = results.settings, results.tables["kappa"]
    learned = {name for name in results.looks if name.endswith("_learned")}
    grid = {key: ", ".join(f"{value:g}" for value in own[key]) for key in ("c", "gamma")}
    sentences = []
    if len(kappa):
        sentences.append(
            "Labels were the annotators' majority vote, with levels from "
            f"{kappa['prominent_from'].iloc[0]} up "
            f"as prominent; speakers with Fleiss' κ below {own['min_kappa']:g} were left out."
        )
    if set(results.looks) - learned:
        sentences.append(
            "Each word and its neighbours were described by functionals and DCT contours, and "
            "classified "
            f"by RBF SVMs (C in {grid['c']}; γ in {grid['gamma']} over the mean squared "
            "distance) whose "
            "calibrated posteriors were fused (after Heckmann)."
        )
    if learned:
        sentences.append(
            "The learned methods scored each cue against the same word in the training part, "
            "and fused "
            "the out-of-sample scores by logistic regression."
        )
    return sentences + ["Training and test had the same noise and SNR."] * bool(results.noises)


def methods_paragraph(results: Results, version: str) -> str:
    sentences = [
        f"We tested {_material(results)}, with avf {version} (seed {results.config['seed']}).",
        _splits(results),
    ]
    if results.noises:
        snrs = _listed([f"{snr:g}".replace("-", "−") for snr in results.settings["snrs"]])
        sentences.append(
            f"Noise ({', '.join(results.noises)}) was added at {snrs} dB SNR, measured from "
            "the ITU-T "
            "P.56 active speech level after G.712 filtering."
        )
    if results.band:
        limited = "Speech and noise were" if results.noises else "Speech was"
        sentences.append(f"{limited} limited to the band up to {kilohertz(results.band)}.")
    if results.clean_only:
        sentences.append("Methods with stored features were tested on clean speech only.")
    if results.stand_ins:
        sentences.append(
            "Synthetic stand-ins with the long-term spectra of NOISEX-92 served for "
            f"{_listed(results.stand_ins)}."
        )
    sentences += _recognition(results) if results.name == "recognition" else _prominence(results)
    return " ".join([*sentences, PROTOCOLS[results.config["protocol"]], _intervals(results)])
