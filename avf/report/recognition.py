"""The report's chapter on word recognition."""

from avf.config import RecognitionSettings
from avf.parts import FUSIONS, MODALITIES
from avf.recognition.methods import StreamRecipe, stream_table
from avf.report import plots
from avf.report.blocks import comparison_blocks, condition_table, snr_blocks, speaker_picture
from avf.report.page import Block, number
from avf.report.prose import counted
from avf.report.results import Results, StudyText, span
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
    if len(taus := results.tables["tau"]):
        look = Look("", *LOOKS["cca_window"])
        pictures.append(
            results.picture("tau", plots.against_tau("Windowed CCA against τ", taus, look))
        )
        chosen = [
            f"τ = {r.tau} in {r.folds_chosen} of them" for r in taus.itertuples() if r.folds_chosen
        ]
        texts.append(
            f"Of {taus['folds_chosen'].sum()} folds, the protocol chose {', '.join(chosen)}."
        )
        table = results.settings.method_table()
        entry = plainest(e for e in results.entries if "cca_window" in table[e.method].streams)
        if entry.values:
            texts.append(f"That is for {results.title(entry.name)}.")
    weights = results.undegraded("weights")
    weights = weights[~weights["method"].isin(results.clean_only)]
    if len(weights) and results.noises:
        bounds = ["quartile_low", "quartile_high"]
        means = weights.groupby(["method", "snr"], as_index=False)[["gamma", *bounds]].mean()
        looks = {name: results.looks[name] for name in means["method"].unique()[:LINES_PER_FIGURE]}
        figure = plots.against_snr(
            "The weight of the audio stream", means, "gamma", "Mean γ", looks, bounds
        )
        pictures.append(results.picture("gamma", figure))
        texts.append(
            "γ should rise with the SNR. It is averaged over noises; bars span the tokens' "
            "quartiles."
        )
    return [Block("What the fusion chose", " ".join(texts), pictures)] if pictures else []


def _confusions(results: Results) -> Block:
    table, words, pictures = results.tables["confusions"], results.overview.vocabulary, []
    shown = [results.best, *results.names_of(["two_level", "audio", "video"])]
    for method in list(dict.fromkeys(shown))[: 4 if len(words) <= 100 else 1]:
        counts = table[table["method"] == method].astype({"label": str, "predicted": str})
        wide = counts.pivot(index="label", columns="predicted", values="count")
        wide = wide.reindex(index=words, columns=words).fillna(0)
        shares = 100 * wide.div(wide.sum(axis=1), axis=0)
        figure = plots.heat_map(
            results.title(method), shares, "% of the word's tokens", x="Recognised", y="Spoken"
        )
        pictures.append(results.picture(f"confusions {method}", figure))
    text = f"Over all conditions; confusions.csv has every method. The words: {', '.join(words)}."
    return Block("Confusions", text, pictures)


def what_video_adds(results: Results) -> list[str]:
    """The paper's audio baseline has heard no noise, so only this pair shows it."""
    if not {"robust", "robust_audio"} <= results.methods or not results.sees:
        return []
    both, audio = results.names_of(["robust", "robust_audio"])
    means, row = results.tables["means"].set_index("method")["mean"], results.reduction(both, audio)
    sentence = (
        f"What video adds: {results.title(both)} has {number(means[both])}%, against "
        f"{number(means[audio])}% when it is trained in the same way on sound alone"
    )
    if row.reduction > 0:
        sentence += f" ({number(row.reduction, 0)}% less; 95% interval {span(row, 0)}%)"
    return [f"{sentence}."]


def used_streams(results: Results) -> dict[str, StreamRecipe]:
    table = results.settings.method_table()
    recipes = stream_table(results.settings.own_parts({}).features, MODALITIES)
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


def _methods(results: Results, settings: RecognitionSettings) -> list[str]:
    table, streams = settings.method_table(), used_streams(results)
    kinds, sentences = {recipe.kind for recipe in streams.values()}, feature_sentences(results)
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
            "The robust method fused GMMs and convolutional networks by their reliabilities; it "
            "was trained with made-up variation of the training tokens and never heard the test "
            "noises."
        )
    if "robust" in streams and results.sees and results.overview.hears:
        sentences.append(
            "It found the picture's lag from the second on either side of a token, and learned "
            "from made-up faults when to distrust the picture."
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
        Block("Errors per speaker", "", [speaker_picture(results)]),
    ]
    tokens = counted(results.rates["tokens"].iloc[0], "token")
    items = f"{tokens} of {len(results.overview.vocabulary)} words"
    methods = _methods(results, results.settings)
    return StudyText(blocks, items, None, methods, what_video_adds(results))
