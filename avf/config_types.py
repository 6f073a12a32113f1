"""The types that settings are made of."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

Item = TypeVar("Item")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_default=True)


def problem_at(place: tuple[str, ...], cause: str) -> ValidationError:
    """For a validator to raise about one of the keys within its own."""
    details: Any = {"type": "value_error", "loc": place, "input": None, "ctx": {"error": cause}}
    return ValidationError.from_exception_data("config", [details])


def cause_of(problem: Any) -> str:
    """One of a `ValidationError`'s errors, in plain words."""
    if problem["type"] == "missing":
        return "this key is required"
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["type"] in ("model_type", "dict_type"):
        return "expected lines of 'key: value' here"
    return f"{problem['msg'].replace('Input should', 'should')}, not {problem['input']!r}"


def beside_config(text: str, info: ValidationInfo) -> str:
    folder = (info.context or {}).get("folder", Path.cwd())
    return str(folder / Path(text.replace("\\", "/")).expanduser())


def existing(text: str, info: ValidationInfo) -> str:
    """A run's stored settings come without a context: they were checked when it began."""
    path = beside_config(text, info)
    if info.context and not Path(path).exists():
        raise ValueError(f"no such file: {path}")
    return path


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _plain_minus(value: Any) -> Any:
    return value.replace("−", "-") if isinstance(value, str) else value


def _as_typed(value: Any, as_number: ValidatorFunctionWrapHandler) -> float:
    """A user's function may count or index with a level, so `2` stays a whole number."""
    number = as_number(value)
    return int(number) if str(value).lstrip("+-−").isdecimal() else number


def number_text(value: float) -> str:
    """Exact, and as a person would type it."""
    return np.format_float_positional(float(value), trim="-")


# The order of a list, or a repeat in it, must not change any result.
Several = Annotated[list[Item], BeforeValidator(listed), AfterValidator(lambda v: sorted(set(v)))]
File = Annotated[str, AfterValidator(existing)]
Number = Annotated[
    float,
    BeforeValidator(_plain_minus),
    Field(allow_inf_nan=False),
    AfterValidator(lambda value: value + 0),  # −0 is 0
]
Level = Annotated[Number, WrapValidator(_as_typed), PlainSerializer(lambda level: level)]
Snr = Annotated[Number, Field(ge=-60, le=100)]
Positive = Annotated[float, Field(gt=0, le=1e6)]
