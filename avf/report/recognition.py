"""The report's chapter on word recognition."""

from avf.config import RecognitionSettings
from avf.parts import FUSIONS, MODALITIES
from avf.recognition.methods import StreamRecipe, stream_table
from avf.report import plots
from avf.report.blocks import condition_table, confused_pairs, snr_blocks, speaker_blocks
from avf.report.comparisons import comparison_blocks
from avf.report.page import Block
from avf.report.prose import counted
from avf.report.results import Results, StudyText
from avf.report.style import LINES_PER_FIGURE, LOOKS, Look
from avf.report.variations import degradation_blocks, sweep_blocks
from avf.sweeps import plainest

GROUPS = {
    "Overview": ("robust", "robust_audio", "audio", "two_level", "video", "li", "ei"),
    "The paper's methods": ("audio", "video", "ei", "li", "two_level"),
    "Feature fusion": ("ei", "ei_mllt", "cca_delay", "cca_window"),
    "Robust": ("robust_audio", "robust_video", "robust"),
}


def _tuning(results: Results) -> list[Block]:
    pictures, texts = [], []
    if len(taus := results.tables["tau"]) and "cca_window" in used_streams(results):
        look = Look("", *LOOKS["cca_window"])
        figure = plots.against_tau(taus, look)
        pictures.append(results.picture("tau", "Windowed CCA against τ", figure))
        chosen = [
            f"τ = {r.tau} in {r.folds_chosen} of them" for r in taus.itertuples() if r.folds_chosen
        ]
        texts.append(
            f"Of {taus['folds_chosen'].sum()} folds, the protocol chose {', '.join(chosen)}."
        )
        table = results.method_table
        entry = plainest(e for e in results.entries if "cca_window" in table[e.method].streams)
        if entry.values:
            texts.append(f"That is for {results.title(entry.name)}.")
    weights = results.undegraded("weights")
    weights = weights[~weights["method"].isin(results.clean_only)]
    if len(weights) and results.noises:
        bounds = ["quartile_low", "quartile_high"]
        means = weights.groupby(["method", "snr"], as_index=False)[["gamma", *bounds]].mean()
        looks = {name: results.looks[name] for name in means["method"].unique()[:LINES_PER_FIGURE]}
        figure = plots.against_snr(means, "gamma", ("SNR (dB)", "Mean γ"), looks, bounds)
        pictures.append(results.picture("gamma", "The weight of the audio stream", figure))
        texts.append("γ should rise with the SNR. Bars span the tokens' quartiles.")
        if len(results.noises) > 1:
            texts.append("Both are averaged over the noises.")
    return [Block("What the fusion chose", " ".join(texts), pictures)] if pictures else []


def _confusions(results: Results) -> Block:
    table = results.tables["confusions"].astype({"label": str, "predicted": str})
    words, pictures = results.overview.vocabulary, []
    shown = [results.best, *results.names_of(["two_level", "audio", "video"])]
    for method in list(dict.fromkeys(shown))[: 4 if len(words) <= 100 else 1]:
        counts = table[table["method"] == method]
        wide = counts.pivot(index="label", columns="predicted", values="count")
        wide = wide.reindex(index=words, columns=words).fillna(0)
        shares = 100 * wide.div(wide.sum(axis=1), axis=0)
        figure = plots.heat_map(shares, "% of the word's tokens", x="Recognised", y="Spoken")
        pictures.append(results.picture(f"confusions {method}", results.title(method), figure))
    text = f"The words: {', '.join(words)}."
    if results.conditions > 1:
        text = f"Over all conditions. {text}"
    pairs = confused_pairs(results, table[table["method"] == results.best])
    return Block("Confusions", text, pictures, pairs, results.files("confusions"))


def training_terms(results: Results) -> str:
    """The two families do not compete on equal terms."""
    kinds = {recipe.kind for recipe in used_streams(results).values()}
    if "hmm" not in kinds or "robust" not in kinds:
        return ""
    return " The robust methods train with added noise and babble, the others' HMMs without."


def robust_training(results: Results) -> str:
    """The end of a sentence on the robust methods."""
    varied = ["shifted, turned and scaled pictures"] if results.sees else []
    if results.overview.hears:
        varied.insert(0, "added noise of random spectrum and babble made of training speech")
    never = ", and never with the test noises" if results.noises and results.overview.hears else ""
    return f"were trained with {', and with '.join(varied)}{never}."


def used_streams(results: Results) -> dict[str, StreamRecipe]:
    table = results.method_table
    recipes = stream_table(results.features, MODALITIES)
    return {name: recipes[name] for method in results.methods for name in table[method].streams}


def feature_sentences(results: Results) -> list[str]:
    """On the paper's streams."""
    recipes, sentences = used_streams(results).values(), []
    papers = {source for recipe in recipes if recipe.kind == "hmm" for source in recipe.sources}

    def value(key: str) -> str:
        return " or ".join(map(str, results.values_of(key)))

    if "audio" in papers:
        sentences.append(
            f"Acoustic features were {value('cepstra')} MFCCs and their deltas (25 ms every 10 ms, "
            "mean subtracted)."
        )
    if "video" in papers:
        sentences.append(
            f"Visual features were {value('lip_components')} principal components of the lip image "
            "and their deltas, interpolated to 100 Hz."
        )
    if papers:
        sentences.append(
            "Words were modelled by left-to-right HMMs with "
            f"diagonal Gaussians ({value('mixtures')} a state), trained on clean speech."
        )
    return sentences


def _cutting(results: Results, settings: RecognitionSettings) -> str:
    source = "the clean speech's word boundaries"
    if not settings.vocabulary and not results.overview.hears:
        source = "its recording's ends"
    return (
        f"Each word was cut out at {source} and classified alone, so the error is not a word error "
        "rate (WER)."
    )


def _methods(results: Results, settings: RecognitionSettings) -> list[str]:
    table, streams = results.method_table, used_streams(results)
    kinds, sentences = {recipe.kind for recipe in streams.values()}, [_cutting(results, settings)]
    sentences += feature_sentences(results)
    if "cca_window" in streams and "tau" not in settings.sweep:
        taus = ", ".join(map(str, settings.tau))
        taus = f"chosen from {taus}" if len(settings.tau) > 1 else f"= {taus}"
        sentences.append(f"Windowed CCA (τ {taus} frames) was followed by MLLT.")
    if any(table[method].fusion == FUSIONS["adaptive"] for method in results.methods):
        sentences.append(
            "Decision fusion weighted two streams per token with a network trained on clean "
            "speech and white noise at 20, 10 and 0 dB (after Lee and Ebrahimi)."
        )
    if "robust" in kinds:
        sentences.append(
            "The robust methods fused Gaussian mixtures and convolutional networks by their "
            f"reliabilities. They {robust_training(results)}"
        )
    if "robust" in streams and results.sees and results.overview.hears:
        sentences.append(
            "Robust found the picture's lag from the second on either side of a token, and learned "
            "from simulated faults when to distrust the picture."
        )
    return sentences


def chapter(results: Results) -> StudyText:
    assert isinstance(results.settings, RecognitionSettings)
    blocks = [
        *snr_blocks(results, GROUPS),
        *degradation_blocks(results, GROUPS),
        condition_table(results, "Error rates", "errors"),
        *sweep_blocks(results),
        *comparison_blocks(results),
        *_tuning(results),
        _confusions(results),
        *speaker_blocks(results, GROUPS),
    ]
    tokens = counted(results.rates["tokens"].iloc[0], "token")
    items = f"{tokens} of {len(results.overview.vocabulary)} words"
    methods = _methods(results.tested, results.settings)
    terms = _cutting(results, results.settings) + training_terms(results.tested)
    return StudyText(blocks, items, None, methods, terms)
