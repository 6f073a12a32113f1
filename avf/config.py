"""Every setting, its type and its default. `avf.config_file` reads them from YAML."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from avf.audio import BUILT_IN_NOISES
from avf.corpus.manifest import COLUMNS
from avf.corpus.words import composed, is_pause, word_key
from avf.errors import suggestion
from avf.parts import Method
from avf.prominence.methods import TAKEN_NAMES
from avf.studies import PROMINENCE, RECOGNITION, STUDIES, Study
from avf.video import MAX_DCT_SIZE

DEMO = "demo"
MAX_CONDITIONS = 500
Item = TypeVar("Item")


def _beside_config(text: str, info: ValidationInfo) -> str:
    folder = (info.context or {}).get("folder", Path.cwd())
    return str(folder / Path(text.replace("\\", "/")).expanduser())


def _existing(text: str, info: ValidationInfo) -> str:
    """A run's stored settings come without a context: they were checked when it began."""
    path = _beside_config(text, info)
    if info.context and not Path(path).exists():
        raise ValueError(f"no such file: {path}")
    return path


def _corpus(text: str, info: ValidationInfo) -> str:
    return text if text == DEMO else _existing(text, info)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _number(value: Any) -> Any:
    return value.replace("−", "-") if isinstance(value, str) else value


# The order of a list, or a repeat in it, must not change any result.
Several = Annotated[list[Item], BeforeValidator(_listed), AfterValidator(lambda v: sorted(set(v)))]
File = Annotated[str, AfterValidator(_existing)]
Snr = Annotated[
    float, BeforeValidator(_number), Field(ge=-60, le=100), AfterValidator(lambda v: v + 0)
]
Positive = Annotated[float, Field(gt=0, le=1e6)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_default=True)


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


class StoredFeature(Section):
    rate: float = Field(gt=0, le=1000)
    modality: Literal["audio", "video", "both"] | None = None
    components: int = Field(default=20, ge=1, le=100)


class DemoSize(Section):
    speakers: int


class WordDemo(DemoSize):
    speakers: int = Field(default=8, ge=1, le=2000)
    words: int = Field(default=10, ge=2, le=100)
    takes: int = Field(default=3, ge=1, le=100)


class SentenceDemo(DemoSize):
    speakers: int = Field(default=5, ge=1, le=200)
    sentences: int = Field(default=60, ge=1, le=5000)


class StudySettings(Section):
    study: ClassVar[Study]

    corpus: Annotated[str, AfterValidator(_corpus)]
    framing: Literal["face", "mouth", "cropped"] = "face"
    split: Literal["speakers", "utterances", "manifest"]
    folds: int = Field(default=4, ge=2, le=1000)
    inner_folds: int = Field(default=3, ge=2, le=20)
    noises: Annotated[list[NoiseSetting], BeforeValidator(_listed)]
    snrs: Several[Snr]
    band: float | None = Field(default=None, ge=1000, le=8000)
    speakers: Several[Annotated[str, AfterValidator(composed)]] | None = Field(
        default=None, min_length=1
    )
    features: dict[str, StoredFeature] = {}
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

    @field_validator("features")
    @classmethod
    def _free_names(cls, features: dict[str, StoredFeature]) -> dict[str, StoredFeature]:
        for name in features:
            others = cls.study.methods(set(features) - {name})
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,30}", name):
                raise ValueError(f"'{name}': use lower-case letters, digits and underscores")
            if name in {*COLUMNS, *others, *TAKEN_NAMES}:
                raise ValueError(f"the name '{name}' is taken")
        return dict(sorted(features.items()))

    @field_validator("methods")
    @classmethod
    def _known_methods(cls, methods: list[str] | None, info: ValidationInfo) -> list[str] | None:
        table = cls.study.methods(info.data.get("features", {}))
        if unknown := [name for name in methods or [] if name not in table]:
            raise ValueError("; ".join(f"no method '{m}': {suggestion(m, table)}" for m in unknown))
        return methods

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if len(self.noises) * len(self.snrs) > MAX_CONDITIONS:
            raise ValueError(f"noises × snrs is over the limit of {MAX_CONDITIONS} conditions")
        return self

    def method_table(self) -> dict[str, Method]:
        return self.study.methods(self.features)


def _defaults(values: Iterable[Any]) -> Any:
    return Field(default_factory=lambda: list(values))


class RecognitionSettings(StudySettings):
    study = RECOGNITION

    split: Literal["speakers", "utterances", "manifest"] = "speakers"
    noises: Annotated[list[NoiseSetting], BeforeValidator(_listed)] = _defaults(
        ("white", "f16", "factory", "operations")
    )
    snrs: Several[Snr] = _defaults(range(0, 26, 5))
    vocabulary: Several[str] | None = None
    lexicon: File | None = None
    padding: float = Field(default=0.04, ge=0, le=1)
    cepstra: int = Field(default=12, ge=1, le=25)
    lip_components: int = Field(default=12, ge=1, le=100)
    states_per_phone: int = Field(default=3, ge=1, le=10)
    mixtures: int = Field(default=3, ge=1, le=32)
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


class ProminenceSettings(StudySettings):
    study = PROMINENCE

    split: Literal["speakers", "utterances", "manifest"] = "utterances"
    noises: Annotated[list[NoiseSetting], BeforeValidator(_listed)] = _defaults(["car"])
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


class ReportSettings(Section):
    media: bool = True


class Config(Section):
    output: Annotated[str, AfterValidator(_beside_config)] = "results"
    seed: int = Field(default=0, ge=0)
    protocol: Literal["held_out", "published"] = "held_out"
    face_model: File | None = None
    include: Annotated[list[File], BeforeValidator(_listed)] = []
    aligner: AlignerSettings = AlignerSettings()
    report: ReportSettings = ReportSettings()
    recognition: RecognitionSettings | None = None
    prominence: ProminenceSettings | None = None

    @model_validator(mode="after")
    def _has_study(self) -> Self:
        if not self.studies:
            raise ValueError("nothing to run: add a 'recognition' or a 'prominence' section")
        return self

    @property
    def studies(self) -> dict[str, StudySettings]:
        sections = {name: getattr(self, name) for name in STUDIES}
        return {name: section for name, section in sections.items() if section}
