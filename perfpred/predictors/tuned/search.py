"""What a study searches and how hard: the `tune` section of params.yaml."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Self, get_args

import pydantic
from pydantic import Field

from perfpred.errors import InputError, unknown
from perfpred.features.matrix import PivotFeatures
from perfpred.predictors.paper import DEFAULTS

Settings = dict[str, Any]
"""Keywords of the paper's predictor."""

PAPER: Settings = {
    "pivot_features": "all",
    **DEFAULTS,
    # The paper leaves the rest at XGBoost's defaults.
    "min_child_weight": 1.0,
    "subsample": 1.0,
    "colsample_bytree": 1.0,
    "reg_lambda": 1.0,
    "reg_alpha": 0.0,
    "gamma": 0.0,
}
"""Every setting that can be searched, with the paper's value, whose type it keeps."""

LIMITS = {
    "learning_rate": (0.0001, 1),
    "max_depth": (1, 32),
    "n_estimators": (1, 10_000),
    "subsample": (0.01, 1),
    "colsample_bytree": (0.01, 1),
}
PROTOCOLS = ("e1", "mixes", "pivots", "e2", "e2-loose")


class _Strict(pydantic.BaseModel, frozen=True, allow_inf_nan=False, hide_input_in_errors=True):
    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            if key not in cls.model_fields:
                raise unknown("key", str(key), cls.model_fields)
        return given


class Range(_Strict, frozen=True):
    """The numbers from `low` to `high`; with `log`, each factor of ten gets as many draws."""

    low: float
    high: float
    log: bool = False

    @pydantic.model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low > self.high:
            raise ValueError("low must not be above high.")
        if self.log and self.low <= 0:
            raise ValueError("A range with log must start above 0.")
        return self


Values = Annotated[
    Annotated[Range, pydantic.Tag("range")]
    | Annotated[list[float | str], Field(min_length=1), pydantic.Tag("choices")],
    pydantic.Discriminator(lambda given: "choices" if isinstance(given, list) else "range"),
]

SPACE: dict[str, Values] = {
    "pivot_features": list(get_args(PivotFeatures)),
    "learning_rate": Range(low=0.03, high=0.3, log=True),
    "max_depth": Range(low=2, high=10),
    "n_estimators": Range(low=50, high=200, log=True),
    "min_child_weight": Range(low=1, high=20, log=True),
    "subsample": Range(low=0.5, high=1),
    "colsample_bytree": Range(low=0.5, high=1),
}


class Search(_Strict, frozen=True):
    """The settings of a study.

    - `space`: a `Range` or a list of choices for each setting to vary.
    - `trials`: how many a study has in all, with the defaults and those of earlier runs.
    - `time_limit`: no trial starts once a study's trials add up to this many seconds.
    - `protocol`, `folds`: how a trial's error is measured.
    - `rows`: trials use a sample of at most this many scores.
    - `outer_folds`: how many held-out folds measure the gain, each with a study of its own.
    - `storage`: a PostgreSQL or SQLite address, or `cache`. It is never shown or dumped.
    """

    space: dict[str, Values] = Field(SPACE, min_length=1)
    trials: int = Field(15, ge=1, le=1000)
    time_limit: float | None = Field(None, gt=0)
    protocol: str = "e1"
    folds: int = Field(3, ge=2, le=100)
    rows: int = Field(1500, ge=50)
    outer_folds: int = Field(5, ge=2, le=100)
    storage: pydantic.SecretStr | None = Field(None, exclude=True)

    @classmethod
    def of(cls, given: Search | Mapping[str, Any] | None) -> Self:
        """Checked settings, or an `InputError` that names each fault."""
        try:
            return cls.model_validate(given or {})
        except pydantic.ValidationError as error:
            faults = (
                f"{'.'.join(map(str, ('tune', *fault['loc'])))}: "
                + fault["msg"].removeprefix("Value error, ")
                for fault in error.errors()
            )
            raise InputError("\n".join(faults)) from None

    @pydantic.field_validator("protocol")
    @classmethod
    def _known_protocol(cls, protocol: str) -> str:
        if protocol.lower() not in PROTOCOLS:
            raise unknown("protocol", protocol, PROTOCOLS)
        return protocol.lower()

    @pydantic.field_validator("space")
    @classmethod
    def _usable_space(cls, space: dict[str, Values]) -> dict[str, Values]:
        for name, values in space.items():
            for value in [values.low, values.high] if isinstance(values, Range) else values:
                _check(name, value)
        return space


def _check(name: str, value: float | str) -> None:
    low, high = LIMITS.get(name, (0, math.inf))
    if name not in PAPER:
        raise unknown("setting", name, PAPER)
    if name == "pivot_features":
        if value not in get_args(PivotFeatures):
            raise unknown("variant", str(value), get_args(PivotFeatures))
    elif isinstance(value, str) or not low <= value <= high:
        raise ValueError(f"{name} takes numbers from {low} to {high}, not {value!r}.")
    elif isinstance(PAPER[name], int) and value % 1:
        raise ValueError(f"{name} takes whole numbers, not {value}.")
