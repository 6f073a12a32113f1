"""Every setting, its type and its default. `avf.config_file` reads them from YAML."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from avf.audio import BUILT_IN_NOISES
from avf.conditions import CLEAN, UNDEGRADED, Condition
from avf.config_ideas import IdeaSettings, own_parts_in
from avf.config_types import (
    File,
    Positive,
    Section,
    Several,
    Snr,
    beside_config,
    existing,
    listed,
    problem_at,
)
from avf.corpus.words import composed, is_pause, word_key
from avf.errors import suggestion
from avf.parts import MODALITIES
from avf.sentences.spelling import words_in
from avf.studies import PROMINENCE, RECOGNITION, SENTENCES, STUDIES
from avf.video import MAX_DCT_SIZE

DEMO = "demo"
MAX_CONDITIONS = 500


def _corpus(text: str, info: ValidationInfo) -> str:
    return text if text == DEMO else existing(text, info)


class NoiseSetting(Section):
    name: str = Field(min_length=1)
    file: File | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {"name": Path(str(value.get("file", "")).replace("\\", "/")).stem} | value
        if value == "clean" or value in BUILT_IN_NOISES:
            return {"name": value}
        path = Path(str(value).replace("\\", "/"))
        return {"name": path.stem, "file": value} if path.suffix else {"name": value}

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.name.lower() == "clean":
            raise ValueError("no noise may be named 'clean'; clean speech is always included")
        if self.file is None and self.name not in BUILT_IN_NOISES:
            hint = suggestion(self.name, BUILT_IN_NOISES)
            raise ValueError(f"'{self.name}' is neither an audio file nor a built-in noise; {hint}")
        return self


class DemoSize(Section):
    speakers: int


class WordDemo(DemoSize):
    speakers: int = Field(default=8, ge=1, le=2000)
    words: int = Field(default=10, ge=2, le=100)
    takes: int = Field(default=3, ge=1, le=100)


class SentenceDemo(DemoSize):
    speakers: int = Field(default=5, ge=1, le=200)
    sentences: int = Field(default=60, ge=1, le=5000)


class StudySettings(IdeaSettings):
    corpus: Annotated[str, AfterValidator(_corpus)]
    framing: Literal["face", "mouth", "cropped"] = "face"
    split: Literal["speakers", "utterances", "manifest"]
    folds: int = Field(default=4, ge=2, le=1000)
    inner_folds: int = Field(default=3, ge=2, le=20)
    noises: Annotated[list[NoiseSetting], BeforeValidator(listed)]
    snrs: Several[Snr]
    band: float | None = Field(default=None, ge=1000, le=8000)
    speakers: Several[Annotated[str, AfterValidator(composed)]] | None = Field(
        default=None, min_length=1
    )
    methods: Several[str] | None = Field(default=None, min_length=1)
    final_model: bool = True
    synthetic: bool = False
    demo: DemoSize

    @field_validator("noises")
    @classmethod
    def _unique(cls, noises: list[NoiseSetting]) -> list[NoiseSetting]:
        names = [noise.name for noise in noises]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two noises are named '{name}'; rename one with {{name, file}}")
        return sorted(noises, key=lambda noise: noise.name)

    @field_validator("methods")
    @classmethod
    def _known_methods(cls, methods: list[str] | None, info: ValidationInfo) -> list[str] | None:
        if not {"features", "fusions"} <= info.data.keys() or not methods:
            return methods
        table = cls.study.methods(own_parts_in(info.data, {}), MODALITIES)
        if unknown := [name for name in methods if name not in table]:
            raise ValueError("; ".join(f"no method '{m}': {suggestion(m, table)}" for m in unknown))
        return methods

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if len(self.noises) * len(self.snrs) > MAX_CONDITIONS:
            raise ValueError(f"noises × snrs is over the limit of {MAX_CONDITIONS} conditions")
        if len(self.conditions()) > MAX_CONDITIONS + 1:
            cause = f"with the noises, they are over the limit of {MAX_CONDITIONS} conditions"
            raise problem_at(("degradations",), cause)
        return self

    def conditions(self) -> list[Condition]:
        """Clean speech, then each noise at falling SNRs, then all those under each degradation."""
        noisy = [Condition(noise.name, snr) for noise in self.noises for snr in self.snrs[::-1]]
        return [
            condition._replace(degradation=degradation)
            for degradation in (UNDEGRADED, *self.levels())
            for condition in (CLEAN, *noisy)
        ]


def _defaults(values: Iterable[Any]) -> Any:
    return Field(default_factory=lambda: list(values))


class SpeechSettings(StudySettings):
    """What words and sentences share."""

    sweepable: ClassVar[tuple[str, ...]] = (
        *StudySettings.sweepable,
        "cepstra",
        "lip_components",
        "mixtures",
        "tau",
        "epochs",
    )

    split: Literal["speakers", "utterances", "manifest"] = "speakers"
    noises: Annotated[list[NoiseSetting], BeforeValidator(listed)] = _defaults(
        ("white", "f16", "factory", "operations")
    )
    snrs: Several[Snr] = _defaults(range(0, 26, 5))
    cepstra: int = Field(default=12, ge=1, le=25)
    lip_components: int = Field(default=12, ge=1, le=100)
    mixtures: int = Field(default=3, ge=1, le=32)
    epochs: int | None = Field(default=None, ge=1, le=1000)


class RecognitionSettings(SpeechSettings):
    study = RECOGNITION
    sweepable = (
        *SpeechSettings.sweepable,
        *("lexicon", "padding", "states_per_phone", "delay", "hidden_units"),
    )

    vocabulary: Several[str] | None = None
    lexicon: File | None = None
    padding: float = Field(default=0.04, ge=0, le=1)
    states_per_phone: int = Field(default=3, ge=1, le=10)
    tau: Several[Annotated[int, Field(ge=0, le=30)]] = Field(default=[5], min_length=1)
    delay: int = Field(default=4, ge=-30, le=30)
    hidden_units: int = Field(default=5, ge=1, le=100)
    demo: WordDemo = WordDemo()

    @field_validator("vocabulary")
    @classmethod
    def _real_words(cls, words: list[str] | None) -> list[str] | None:
        if pauses := [word for word in words or [] if is_pause(word)]:
            raise ValueError(f"'{pauses[0]}' marks a pause, so it cannot be a word")
        return words and list({word_key(word): word for word in words}.values())

    def with_implied(self, keys: Collection[str]) -> Collection[str]:
        """A list of τ is chosen from by the inner folds."""
        chooses = any(len(taus) > 1 for taus in self.sweep.get("tau", [self.tau]))
        return {*keys, "inner_folds"} if chooses and "tau" in keys else keys


class SentenceSettings(SpeechSettings):
    study = SENTENCES
    sweepable = (*SpeechSettings.sweepable, "grammar", "state_length")

    inner_folds: int = Field(default=6, ge=2, le=20)
    grammar: File | None = None
    keywords: Several[str] = []
    state_length: float = Field(default=0.04, ge=0.025, le=0.2)
    tau: int = Field(default=5, ge=0, le=30)
    demo: SentenceDemo = SentenceDemo()

    @field_validator("keywords")
    @classmethod
    def _as_in_transcripts(cls, keywords: list[str]) -> list[str]:
        return sorted({word for text in keywords for word in words_in(text)})


class ProminenceSettings(StudySettings):
    study = PROMINENCE
    sweepable = (
        *StudySettings.sweepable,
        *("c", "gamma", "dct_size", "audio_contour", "video_contour"),
    )

    split: Literal["speakers", "utterances", "manifest"] = "utterances"
    noises: Annotated[list[NoiseSetting], BeforeValidator(listed)] = _defaults(["car"])
    snrs: Several[Snr] = _defaults(range(-10, 21, 5))
    repeats: int = Field(default=30, ge=1, le=1000)
    test_share: float = Field(default=0.25, ge=0.05, le=0.5)
    min_kappa: float = Field(default=0.5, ge=-1, le=1)
    c: Several[Positive] = Field(default=[1, 8, 64], min_length=1)
    gamma: Several[Positive] = Field(default=[0.125, 0.5, 2], min_length=1)
    dct_size: int = Field(default=20, ge=1, le=MAX_DCT_SIZE)
    audio_contour: int = Field(default=10, ge=0, le=30)
    video_contour: int = Field(default=7, ge=0, le=30)
    demo: SentenceDemo = SentenceDemo()


class AlignerSettings(Section):
    model: File | None = None
    dictionary: File | None = None
    verify: bool = True


class TierSettings(Section):
    words: str | None = None
    prominence: str | None = None


class ReportSettings(Section):
    media: bool = True
    methods: Several[str] | None = Field(default=None, min_length=1)


class Config(Section):
    output: Annotated[str, AfterValidator(beside_config)] = "results"
    seed: int = Field(default=0, ge=0)
    protocol: Literal["held_out", "published"] = "held_out"
    face_model: File | None = None
    include: Annotated[list[File], BeforeValidator(listed)] = []
    aligner: AlignerSettings = AlignerSettings()
    tiers: TierSettings = TierSettings()
    report: ReportSettings = ReportSettings()
    recognition: RecognitionSettings | None = None
    sentences: SentenceSettings | None = None
    prominence: ProminenceSettings | None = None

    @model_validator(mode="after")
    def _has_study(self) -> Self:
        if not self.studies:
            raise ValueError(
                "nothing to run: add a section 'recognition', 'sentences' or 'prominence'"
            )
        return self

    @model_validator(mode="after")
    def _shows_tested_methods(self) -> Self:
        sections = self.studies.values()
        tested = {
            name for section in sections for name in section.methods or section.method_table()
        }
        for name in self.report.methods or ():
            if name.partition("[")[0] not in tested:  # the values of a sweep may follow
                cause = f"no study tests '{name}'; {suggestion(name, tested)}"
                raise problem_at(("report", "methods"), cause)
        return self

    @property
    def studies(self) -> dict[str, StudySettings]:
        sections = {name: getattr(self, name) for name in STUDIES}
        return {name: section for name, section in sections.items() if section}
