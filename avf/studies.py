"""The studies. Each also has a section in `avf.config`, and its rules in `workflow/rules/`."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from avf.parts import Extractor, Method, OwnParts, Part
from avf.prominence import methods as prominence_methods
from avf.recognition import methods as recognition_methods
from avf.sentences import methods as sentence_methods


@dataclass(frozen=True)
class Metric:
    """The rate by which a study ranks its methods; lower is better."""

    table: str
    column: str
    counted: str  # the column with the number of items
    name: str
    axis: str


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    metric: Metric
    methods: Callable[[OwnParts, Collection[str]], dict[str, Method]]  # for a corpus's modalities
    streams: Callable[[Mapping[str, Extractor]], list[str]]  # that a user's fusion may name
    taken_names: frozenset[str]  # that no feature may have, besides those of methods
    label_items: Part  # its share of the quick check
    count_items: Part  # for `avf check`
    untrainable: Part | None  # likewise: the problems that faulty clips leave its folds with
    demo_script: Part
    chapter: Part  # of the report
    has_paper: bool = True  # without one, there is no `published` protocol
    reads_marks: bool = False  # whether the alignments' prominence tiers are its labels
    pools_speakers: bool = True  # whether a change to one speaker always trains all models anew


RECOGNITION = Study(
    name="recognition",
    title="Word recognition",
    metric=Metric("error_rates", "error", "tokens", "error", "Classification error (%)"),
    methods=recognition_methods.method_table,
    streams=recognition_methods.stream_names,
    taken_names=frozenset(),
    label_items=Part("avf.recognition.labels:label_tokens"),
    count_items=Part("avf.recognition.labels:count_tokens"),
    untrainable=Part("avf.recognition.labels:untrainable_words"),
    demo_script=Part("avf.demo.corpus:isolated_words"),
    chapter=Part("avf.report.recognition:chapter"),
)

SENTENCES = Study(
    name="sentences",
    title="Sentence recognition",
    metric=Metric("error_rates", "wer", "words", "WER", "Word error rate (%)"),
    methods=sentence_methods.method_table,
    streams=sentence_methods.stream_names,
    taken_names=frozenset(sentence_methods.FOR_WORDS_ONLY),
    label_items=Part("avf.sentences.labels:label_sentences"),
    count_items=Part("avf.sentences.labels:count_sentences"),
    untrainable=Part("avf.sentences.labels:untrainable_words"),
    demo_script=Part("avf.demo.corpus:sentences"),
    chapter=Part("avf.report.sentences:chapter"),
    has_paper=False,
)

PROMINENCE = Study(
    name="prominence",
    title="Word prominence",
    metric=Metric("detection", "eer", "words", "EER", "Equal error rate (%)"),
    methods=prominence_methods.method_table,
    streams=prominence_methods.stream_names,
    taken_names=frozenset(prominence_methods.TAKEN_NAMES),
    label_items=Part("avf.prominence.labels:label_words"),
    count_items=Part("avf.prominence.labels:count_words"),
    untrainable=None,
    demo_script=Part("avf.demo.corpus:sentences"),
    chapter=Part("avf.report.prominence:chapter"),
    reads_marks=True,
    pools_speakers=False,
)

STUDIES = {study.name: study for study in (RECOGNITION, SENTENCES, PROMINENCE)}
