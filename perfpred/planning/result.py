"""The advice, on the user's scale and in the user's spelling."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False)
class Advice:
    """`summary` is the answer in plain words; `notes` are what to know before acting on it."""

    summary: str
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Every field as JSON values: frames as lists of records, and None for what is missing."""
        return {item.name: _plain(getattr(self, item.name)) for item in fields(self)}


@dataclass(frozen=True, eq=False)
class Plan(Advice):
    """The whole amounts to `add` to the `current` mix, which gives `mix` and costs `cost`.

    `before`, `after` and `equal_split` are the `objective` (the weighted `mean` or the `worst`
    target) of what `predict` gives; NaN for a mix with no data. `gain` is positive when better,
    and leaves out the luck of a measured run. A new run of each mix would show a gain from
    `gain_lower` to `gain_upper`, and `noise` is the standard deviation of one run. `budget` is None
    for the cheapest plan that reaches the floors. `strategy` names the simple one that the plan
    follows, if any, and `failed_runs` the mixes that were left out.

    - `purchases`: `pivot`, its `name`, `current`, `add`, `cost`.
    - `targets`: `target`, `weight`, `before`, `before_lower`, `before_upper`, `after`,
      `after_lower`, `after_upper` and `basis`. With floors also `floor`, the `probability` that a
      run reaches it, whether that is enough for it to be `met` and, if not, the best score that is
      `reachable` with the probability asked for.
    - `alternatives`: each simple `strategy` with its `mix`, `cost` and `score`, the plan's
      expected `gain` over it, the `margin` of error, whether the gain is `clear` of that margin,
      and whether the mix lies `outside_sizes` seen.
    - `curve`: for each `budget`, the `cost`, `mix` and `score` of the best plan found, with
      `lower` and `upper`.
    """

    add: Mapping[str, int]
    cost: float
    budget: float | None
    current: str
    mix: str
    objective: str
    higher_is_better: bool
    before: float
    after: float
    equal_split: float
    gain: float
    gain_lower: float
    gain_upper: float
    noise: float
    strategy: str | None
    failed_runs: tuple[str, ...]
    floors_met: bool
    outside_sizes: bool
    coverage: float
    purchases: pd.DataFrame = field(repr=False)
    targets: pd.DataFrame = field(repr=False)
    alternatives: pd.DataFrame = field(repr=False)
    curve: pd.DataFrame = field(repr=False)


@dataclass(frozen=True, eq=False)
class PivotRanking(Advice):
    """What `plan` gives where the scores are for single pivots of no stated size.

    - `ranking`, best first: `place`, `pivot`, the `objective`'s `score` with `lower` and `upper`,
      and for how many targets it is `measured`. With floors also `floors_met`.
    - `targets`: each `target`'s `weight`, `predicted`, `lower`, `upper` and `basis` under the best
      pivot, and its own `best_pivot` with the `best` score.
    """

    pivot: str
    objective: str
    higher_is_better: bool
    floors_met: bool
    coverage: float
    ranking: pd.DataFrame = field(repr=False)
    targets: pd.DataFrame = field(repr=False)


@dataclass(frozen=True, eq=False)
class NextLanguages(Advice):
    """The `languages` to evaluate, the most useful first, and their `cost`.

    Uncertainty is a standard deviation; `before` and `after` are its weighted root mean square
    over the targets. `new_model` says whether it is that of a model with no scores yet.
    `harness_tasks` are the harness's own names for them, where the scores came from one.

    - `steps`: `language`, `name`, `cost`, and the `uncertainty` left once it and those above it
      are evaluated.
    - `targets`: `target`, `weight`, and its uncertainty `before` and `after`.
    """

    languages: tuple[str, ...]
    cost: float
    before: float
    after: float
    new_model: bool
    harness_tasks: tuple[str, ...]
    steps: pd.DataFrame = field(repr=False)
    targets: pd.DataFrame = field(repr=False)


@dataclass(frozen=True, eq=False)
class NextCells(Advice):
    """The `cells` to evaluate, as pairs of task and language, the most useful first.

    Uncertainty is a standard deviation on 0-1, or relative to the mean where a score has no bound.
    `before` and `after` are its weighted root mean square over the wanted cells. `languages` are
    those of the cells, and `harness_tasks` the harness's own names for the cells that one ran.

    - `steps`: `task`, `language`, its key `target`, `name`, `cost`, and the `uncertainty` left once
      it and those above it are evaluated.
    - `tasks`: `task`, and its uncertainty `before` and `after`.
    """

    cells: tuple[tuple[str, str], ...]
    languages: tuple[str, ...]
    harness_tasks: tuple[str, ...]
    cost: float
    before: float
    after: float
    steps: pd.DataFrame = field(repr=False)
    tasks: pd.DataFrame = field(repr=False)


@dataclass(frozen=True, eq=False)
class NextRuns(Advice):
    """The mixes to train and score next, the most useful first.

    `before` and `after` are the standard deviation of the differences between the plans that may
    be best, now and once the runs are scored.

    - `runs`: each `mix`, the `cost` of its data beyond the current mix, and the `uncertainty` left
      once it and those above it are scored.
    """

    before: float
    after: float
    runs: pd.DataFrame = field(repr=False)


Result = Plan | PivotRanking | NextLanguages | NextCells | NextRuns


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return json.loads(value.to_json(orient="records", double_precision=15))
    if isinstance(value, tuple):
        return list(value)
    return None if isinstance(value, float) and math.isnan(value) else value
