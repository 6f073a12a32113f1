"""The settings of a user's own features, fusion rules and degradations."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from avf.config_types import (
    Level,
    Section,
    Several,
    beside_config,
    existing,
    listed,
    problem_at,
)
from avf.errors import suggestion
from avf.parts import DEGRADATIONS, EXTRACTORS, Degradation, Extractor, Fusion, OwnFusion, Senses
from avf.plugins.loading import OwnCode

# The least and greatest level of each built-in degradation, and what a level is.
BUILT_IN_LEVELS = {
    "offset": (-2, 2, "seconds by which the picture lags"),
    "blur": (0, 96, "σ in pixels"),
    "dropout": (0, 1, "share of frames lost"),
}
OwnCodes = Mapping[str, OwnCode]  # by the function's location, once the quick check has run


def _function(text: str, info: ValidationInfo) -> str:
    origin, _, name = (part.strip() for part in text.rpartition(":"))
    if name.isidentifier() and origin.endswith(".py"):
        return f"{existing(origin, info)}:{name}"
    if all(part.isidentifier() for part in (name, *origin.split("."))):
        return f"{origin}:{name}"
    raise ValueError(f"expected file.py:name or package.module:name, not '{text}'")


def _encoder(text: str, info: ValidationInfo) -> str:
    """A folder, if there is one of that name."""
    folder = beside_config(text, info)
    if info.context and Path(folder).is_dir():
        return folder
    return text if re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", text) else existing(text, info)


def require_plain_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,30}", name):
        raise ValueError(f"'{name}': use lower-case letters, digits and underscores")


Function = Annotated[str, AfterValidator(_function)]


def _own(function: str, codes: OwnCodes) -> dict[str, Any]:
    """A part's first fields. Without its folder, the function is the same wherever that is."""
    return {"function": Path(function).name, "own": codes.get(function)}


class FeatureSetting(Section):
    """From a `function`, from an `encoder`, or else stored in files."""

    function: Function | None = None
    encoder: Annotated[str, AfterValidator(_encoder)] | None = None
    revision: str | None = None
    layer: int | None = None
    rate: float | None = Field(default=None, gt=0, le=1000)
    modality: Senses | None = None
    components: int = Field(default=20, ge=1, le=100)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.encoder:
            if self.function or self.rate or self.modality not in (None, "audio"):
                raise ValueError("an 'encoder' hears sound at its own rate, and takes no function")
        elif self.layer is not None or self.revision:
            raise ValueError("'layer' and 'revision' go with an 'encoder'")
        elif not self.function:
            if not self.rate:
                raise ValueError("give a 'function', an 'encoder', or the 'rate' of stored files")
        elif not self.modality:
            raise ValueError("say what the function sees, with 'modality': audio, video or both")
        elif self.modality == "audio" and not self.rate:
            raise ValueError("give the 'rate' of the function's frames, in Hz")
        return self

    @property
    def is_stored(self) -> bool:
        return not (self.function or self.encoder)

    @property
    def sweepable(self) -> tuple[str, ...]:
        if self.encoder:
            return "components", "encoder", "revision", "layer"
        return ("components", "function") if self.function else ("components",)

    def extractor(self, codes: OwnCodes) -> Extractor:
        if self.function:
            return Extractor(**_own(self.function, codes), modality=self.modality, rate=self.rate)
        return EXTRACTORS["encoder" if self.encoder else "stored"]


class FusionSetting(Section):
    function: Function
    streams: Annotated[list[str], BeforeValidator(listed)] = Field(min_length=1)  # in this order
    title: str | None = Field(default=None, min_length=1, max_length=60)  # in the report

    def fusion(self, codes: OwnCodes) -> OwnFusion:
        learns = self.function in codes and codes[self.function].is_class
        return OwnFusion(Fusion(**_own(self.function, codes), learns=learns), tuple(self.streams))


class DegradationSetting(Section):
    function: Function | None = None  # None for a built-in one
    modality: Senses | None = None
    levels: Several[Level] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"levels": value}

    def check(self, name: str) -> None:
        require_plain_name(name)
        if name in DEGRADATIONS and (self.function or self.modality):
            raise ValueError(f"'{name}' is built in: give it levels alone, or use another name")
        if name in BUILT_IN_LEVELS:
            least, most, meaning = BUILT_IN_LEVELS[name]
            if not least <= self.levels[0] <= self.levels[-1] <= most:
                raise problem_at((name,), f"levels are from {least} to {most} ({meaning})")
        elif not self.function:
            hint = suggestion(name, BUILT_IN_LEVELS)
            raise problem_at((name,), f"it has no 'function', and is not built in; {hint}")
        elif not self.modality:
            raise problem_at((name,), "say what it changes, with 'modality': audio, video or both")

    def degradation(self, name: str, codes: OwnCodes) -> Degradation:
        if self.function and self.modality:
            return Degradation(**_own(self.function, codes), modality=self.modality)
        return DEGRADATIONS[name]
