"""The one type that carries scores."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import numpy.typing as npt
import pandas as pd

from perfpred.scores.mixes import spell_mix, split_mix

RUN = ["model", "task", "mix"]
"""The columns that name a run: one model, trained on one mix, for one task."""

CELL = [*RUN, "target"]
"""The columns that name a score, and that a query consists of."""

DECIMALS = 12
"""Scores are rounded to this many, so that 71.2% and 0.712 are the same number."""


@dataclass(frozen=True)
class Metric:
    """What a task's scores measure.

    `scale` is what the file's scores were divided by: 100 for percentages, else 1. A bounded
    metric lies in 0-1 after that; an unbounded one, such as perplexity, is only non-negative.
    `chance` is the score of guessing, where the number of choices is known.
    """

    name: str = "score"
    scale: float = 1.0
    higher_is_better: bool = True
    bounded: bool = True
    chance: float | None = None


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """Validated scores, one row per cell, sorted by cell. Build one with `read_scores`.

    `frame` has these columns, and is not to be changed:

    - `model`, `task`: text, empty where the source names none.
    - `mix`: pivots and amounts as `join_mix` writes them; empty for a model evaluated as it is.
    - `target`: a `Language.key`.
    - `score`: never missing, divided by the metric's scale, averaged over repeats.
    - `repeats`: how many scores were averaged.
    - `stderr`: the score's standard error on the same scale, missing where unknown.

    `metrics` is keyed by task. `labels` gives the user's spelling of each language key. `notes`
    say how the source was read and what was left out. `profile` names the built-in profile of the
    model, where the source is known to have one. `written` has the cells in the source's own
    order, repeats included, which is what breaks ordinal ties.
    """

    frame: pd.DataFrame = field(repr=False)
    metrics: Mapping[str, Metric]
    labels: Mapping[str, str] = field(repr=False)
    name: str = "scores"
    notes: tuple[str, ...] = ()
    profile: str | None = None
    written: pd.DataFrame | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, rows: npt.NDArray[np.integer] | npt.NDArray[np.bool_]) -> "ScoreTable":
        """The table of the rows at ascending positions, or under a mask."""
        return replace(self, frame=self.frame.iloc[rows].reset_index(drop=True))

    def to_frame(self) -> pd.DataFrame:
        """The columns of `frame`, in the user's spelling and on the user's scale."""
        frame = self.frame
        scales = frame["task"].map({task: metric.scale for task, metric in self.metrics.items()})

        def scaled(scores: pd.Series) -> pd.Series:
            return (scores * scales).mask(scales == 100, (scores * 100).round(DECIMALS - 2))

        return frame.assign(
            mix=frame["mix"].map({mix: spell_mix(mix, self.labels) for mix in self.mixes}),
            target=frame["target"].map(self.labels),
            score=scaled(frame["score"]),
            stderr=scaled(frame["stderr"]),
        )

    @cached_property
    def targets(self) -> list[str]:
        """The keys of the evaluated languages, sorted."""
        return sorted(self.frame["target"].unique())

    @cached_property
    def mixes(self) -> dict[str, dict[str, float]]:
        """Each distinct mix, with its amount per pivot."""
        return {mix: split_mix(mix) for mix in self.frame["mix"].unique()}

    @cached_property
    def pivots(self) -> list[str]:
        """The keys of the languages that some mix has data in, sorted."""
        return sorted({pivot for mix in self.mixes.values() for pivot in mix})

    @cached_property
    def kind(self) -> Literal["models", "pivots", "mixes"]:
        """Whether runs are models as they are, single pivots of no stated size, or mixes."""
        if not self.pivots:
            return "models"
        return "mixes" if any(":" in mix for mix in self.mixes) else "pivots"

    @cached_property
    def hash(self) -> str:
        """32 hexadecimal digits that follow the content, whatever its order, layout or scale."""
        content = self.frame[CELL].assign(score=self.frame["score"].round(10))
        rows = pd.util.hash_pandas_object(content, index=False).to_numpy()
        return hashlib.sha256(rows.astype("<u8").tobytes()).hexdigest()[:32]
