"""The final `SentenceModel`."""

from pathlib import Path

from avf import archive
from avf.corpus.sources import Source
from avf.corpus.survey import Survey
from avf.model_file import write_model
from avf.recognition.steps.records import MelBank
from avf.sentences.alignment import Alignment
from avf.sentences.balancing import choose_balance
from avf.sentences.final_model import SentenceModel, by_modalities
from avf.sentences.steps.records import Sentences, by_condition, read_utterances, word_graphs
from avf.sentences.streams import TrainedStream
from avf.video import CropSettings


def run(
    output: Path,
    *,
    tokens: Path,
    survey: Path,
    alignment: Path,
    model: Path,
    mel_bank: Path | None,
    tuning_frames: list[Path],
    sources: list[str],
    grammar: Source | None,
    framing: str,
    inner_folds: int,
    seed: int,
) -> None:
    table, trained = archive.load(tokens, Sentences), archive.load(model, TrainedStream)
    topology, held = (
        archive.load(alignment, Alignment).topology,
        table.held_out(None, inner_folds, seed),
    )
    graph, inner_graph = word_graphs(table, grammar, table.training(None), held)
    conditions = dict.fromkeys(by_condition(tuning_frames, sources))
    tuning = [read_utterances(paths, sources, held) for paths in conditions]
    balances = {}
    for modalities, stream in by_modalities(trained.stream).items():
        part = TrainedStream(stream, [by_modalities(each)[modalities] for each in trained.inner])
        scores = list(map(part.held_out_scores, tuning if "audio" in modalities else tuning[:1]))
        balances[modalities] = choose_balance(inner_graph, topology, scores, table.words(held))
    final = SentenceModel(
        topology=topology,
        graph=graph,
        stream=trained.stream,
        balances=balances,
        crop=CropSettings(framing),
        bank=archive.load(mel_bank, MelBank).filters if mel_bank else None,
        band=archive.load(survey, Survey).band,
    )
    write_model(output, "sentences", final)
