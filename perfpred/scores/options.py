"""What a user can say about how to read scores."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from perfpred.errors import InputError, unknown
from perfpred.scores.models import model_key

ORIENTATIONS = ("pivots", "targets", "models")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `read_scores`. Each is needed only where a file is ambiguous.

    - `columns`: the header, or headers, for a role: `{"score": "f1", "ignore": ["lr"]}`.
    - `rows`: what the rows of a wide table are.
    - `languages`: what a spelling means: `{"jp": "ja"}`.
    - `scale`: 100 if scores are percentages, 1 if they are fractions.
    - `range`: the lowest and highest possible score, as `(1, 5)` or `"1,5"`. `inf` is allowed.
    - `metric`: which of several metrics to read, or the name of the only one.
    - `higher_is_better`, `bounded`: for the metrics whose names do not tell; if all do, for all.
    - `chance`: the score of guessing, as a share or a percentage; 0 if a task has no choices.
    - `task_names`: the task and language of a harness's task: `{"my_task_*": "topic:sw"}`.
    - `model_names`: a new name for a model, to join it with another or part it from one.
    - `unnamed_model`: the model of those among several tables that name none.
    - `only_model`, `only_task`: the names to keep.
    - `only_table`: the titles of the tables to read, of a README's or workbook's.
    """

    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    rows: Literal["pivots", "targets", "models"] | None = None
    languages: Mapping[str, str] = field(default_factory=dict)
    scale: float | None = None
    range: tuple[float, float] | None = None
    metric: str | None = None
    higher_is_better: bool | None = None
    bounded: bool | None = None
    chance: float | None = None
    task_names: Mapping[str, str] = field(default_factory=dict)
    model_names: Mapping[str, str] = field(default_factory=dict)
    unnamed_model: str = ""
    only_model: str | Sequence[str] = ()
    only_task: str | Sequence[str] = ()
    only_table: str | Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.rows is not None and self.rows not in ORIENTATIONS:
            raise unknown("kind of rows", self.rows, ORIENTATIONS)
        if self.scale is not None and not 0 < self.scale < float("inf"):
            raise InputError(f"The scale must be positive, such as 1 or 100, not {self.scale}.")
        if self.chance is not None and not (0 <= self.chance < 100 and self.chance != 1):
            raise InputError(f"Give the chance level as 0.25 or 25, not {self.chance:g}.")
        if self.range is not None:
            object.__setattr__(self, "range", _ends(self.range))
            if self.scale is not None and self.range[1] < math.inf:
                raise InputError("The range tells the scale. Give only --range or --scale.")


def _ends(given: Any) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        low, high = map(float, given.split(",") if isinstance(given, str) else given)
        if -math.inf < low < high:
            return low, high
    raise InputError(f"Give the range as LOW,HIGH, such as 1,5 or -1,1 or 0,inf; not {given!r}.")


def as_list(names: str | Sequence[str]) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def selects(wanted: str, name: str, column: str) -> bool:
    """Whether a wanted model or task selects `name`: itself, `MODEL@...` or `TASK:...`."""
    if column == "model":
        return model_key(wanted) in (model_key(name), model_key(name.rpartition("@")[0]))
    return wanted.lower() in (name.lower(), name.partition(":")[0].lower())
