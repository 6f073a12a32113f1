"""What every study's section may add to its grid: features, fusions, degradations and a sweep."""

import math
from collections.abc import Collection, Mapping
from functools import reduce
from operator import getitem
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BeforeValidator,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from avf.config_parts import (
    DegradationSetting,
    FeatureSetting,
    FusionSetting,
    OwnCodes,
    require_plain_name,
)
from avf.config_types import Section, cause_of, listed, number_text, problem_at
from avf.corpus.manifest import COLUMNS
from avf.errors import suggestion
from avf.parts import MODALITIES, Method, OwnParts
from avf.studies import Study

MAX_VARIANTS = 1000


def _dotted(sweep: Any) -> Any:
    """`features: {net: {layer: ...}}` is `features.net.layer`."""
    if not isinstance(sweep, dict):
        return sweep
    flat: dict[str, Any] = {}
    for key, value in sweep.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": values for inner, values in _dotted(value).items()}
        else:
            flat[key] = [None if each in ("null", "~") else each for each in listed(value)]
    return flat


def own_parts_in(settings: Mapping[str, Any], codes: OwnCodes) -> OwnParts:
    return OwnParts(
        {name: each.extractor(codes) for name, each in settings.get("features", {}).items()},
        {name: each.fusion(codes) for name, each in settings.get("fusions", {}).items()},
    )


class IdeaSettings(Section):
    study: ClassVar[Study]
    # The settings that leave the items and folds alone.
    sweepable: ClassVar[tuple[str, ...]] = ("inner_folds", "band")

    features: dict[str, FeatureSetting] = {}
    fusions: dict[str, FusionSetting] = {}
    degradations: dict[str, DegradationSetting] = {}
    sweep: Annotated[dict[str, list[Any]], BeforeValidator(_dotted)] = {}

    @field_validator("features")
    @classmethod
    def _free_names(cls, features: dict[str, FeatureSetting]) -> dict[str, FeatureSetting]:
        for name, feature in features.items():
            require_plain_name(name)
            rest = {other: features[other] for other in features.keys() - {name}}
            others = cls.study.methods(own_parts_in({"features": rest}, {}), MODALITIES)
            # A feature may be called as another's `_robust` or `_learned`, and then has the name.
            yielding = {f"{other}_{end}" for other in rest for end in ("robust", "learned")}
            if name in {*others.keys() - yielding, *cls.study.taken_names} or (
                feature.is_stored and name in COLUMNS
            ):
                raise ValueError(f"the name '{name}' is taken")
        return dict(sorted(features.items()))

    @field_validator("fusions")
    @classmethod
    def _known_streams(
        cls, fusions: dict[str, FusionSetting], info: ValidationInfo
    ) -> dict[str, FusionSetting]:
        if "features" not in info.data:  # they have a problem of their own
            return fusions
        own = own_parts_in(info.data, {})
        streams = cls.study.streams(own.features)
        for name, fusion in fusions.items():
            require_plain_name(name)
            if name in {*cls.study.methods(own, MODALITIES), *streams}:
                raise ValueError(f"the name '{name}' is taken")
            for stream in fusion.streams:
                if stream not in streams:
                    cause = f"no stream '{stream}'; choose from {', '.join(streams)}"
                    raise problem_at((name, "streams"), cause)
        return dict(sorted(fusions.items()))

    @field_validator("degradations")
    @classmethod
    def _known_degradations(
        cls, degradations: dict[str, DegradationSetting]
    ) -> dict[str, DegradationSetting]:
        for name, degradation in degradations.items():
            degradation.check(name)
        return dict(sorted(degradations.items()))

    @model_validator(mode="after")
    def _typed_sweep(self, info: ValidationInfo) -> Self:
        if math.prod(map(len, self.sweep.values())) > MAX_VARIANTS:
            raise problem_at(("sweep",), f"over the limit of {MAX_VARIANTS:,} combinations")
        self.sweep = {key: self._swept_values(key, info.context) for key in sorted(self.sweep)}
        return self

    def _swept_values(self, key: str, context: Any) -> list[Any]:
        """Each is checked as the setting itself would be."""
        of_features = [f"features.{n}.{k}" for n, f in self.features.items() for k in f.sweepable]
        if key not in (allowed := [*self.sweepable, *of_features]):
            cause = suggestion(key, allowed)
            if key.startswith("features.") and of_features:
                cause = f"of the features, choose from {', '.join(of_features)}"
            if key in {*type(self).model_fields, "seed", "protocol"}:
                cause = "it sets the items, the folds or the grid; run each value with --config"
            raise problem_at(("sweep", key), f"this cannot be swept: {cause}")
        if not self.sweep[key]:
            raise problem_at(("sweep", key), "give at least one value")
        try:
            values = [self.changed({key: each}, context).value_of(key) for each in self.sweep[key]]
        except ValidationError as error:
            raise problem_at(("sweep", key), cause_of(error.errors()[0])) from None
        if (
            key == "band"
            and (most := self.value_of(key))
            and any((v or math.inf) > most for v in values)
        ):
            raise problem_at(("sweep", key), f"no value may be above the study's, {most:g}")
        distinct = {repr(value): value for value in values}.values()
        return sorted(distinct, key=lambda value: (value is not None, value))

    def changed(self, values: Mapping[str, Any], context: Any = None) -> Self:
        """These settings with other `values`, by dotted key, and with no sweep."""
        settings = self.model_dump(exclude={"sweep"})
        for key, value in values.items():
            *sections, name = key.split(".")
            reduce(getitem, sections, settings)[name] = value
        return self.model_validate(settings, context=context)

    def value_of(self, key: str) -> Any:
        return reduce(getitem, key.split("."), self.model_dump())

    def with_implied(self, keys: Collection[str]) -> Collection[str]:
        """`keys`, and the settings that matter only with them."""
        return keys

    @model_validator(mode="after")
    def _distinct_titles(self) -> Self:
        titles = {name: method.title for name, method in self.method_table().items()}
        titles |= {name: own.title for name, own in self.fusions.items() if own.title}
        for name, own in self.fusions.items():
            if own.title and list(titles.values()).count(own.title) > 1:
                raise problem_at(("fusions", name, "title"), "another method has this title")
        return self

    @property
    def stored_features(self) -> dict[str, FeatureSetting]:
        return {name: feature for name, feature in self.features.items() if feature.is_stored}

    def own_parts(self, codes: OwnCodes) -> OwnParts:
        return own_parts_in(vars(self), codes)

    def method_table(
        self, modalities: Collection[str] = MODALITIES, codes: OwnCodes | None = None
    ) -> dict[str, Method]:
        """For a corpus that has the `modalities`."""
        return self.study.methods(self.own_parts(codes or {}), modalities)

    def levels(self) -> dict[str, tuple[str, float]]:
        """Each degradation's name and level, by what the tables call it."""
        return {
            f"{name}={number_text(level)}": (name, level)
            for name, degradation in self.degradations.items()
            for level in degradation.levels
        }
