"""The targets of a plan, and what a predictor says about them under any mix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from perfpred.predictors import TrainedPredictor
from perfpred.predictors.basis import Mask
from perfpred.predictors.sheets import Floats, Sheet
from perfpred.scores.mixes import join_mix, split_mix

Objective = Literal["mean", "worst"]

NUDGE = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Question:
    """Targets, with the user's spelling by key, under one model and task.

    Scores here are on 0-1 and `signed`, so that higher is better. So are `floors`, which are
    minus infinity for a target that has none. `weights` sum to 1.
    """

    trained: TrainedPredictor
    model: str
    task: str
    targets: dict[str, str]
    weights: Floats
    objective: Objective
    floors: Floats
    coverage: float

    @cached_property
    def sheet(self) -> Sheet:
        """The scores of this model and task."""
        frame = self.trained.table.frame
        rows = (frame["model"] == self.model) & (frame["task"] == self.task)
        return Sheet(self.trained.table.take(rows.to_numpy()), "mix")

    @property
    def sign(self) -> int:
        """1 if higher scores are better, else -1."""
        return self.sheet.metric.sign

    @property
    def floored(self) -> Mask:
        """Which targets have a floor."""
        return np.isfinite(self.floors)

    def shown(self, signed: Floats) -> Floats:
        """Signed scores on the user's scale."""
        return self.sheet.metric.to_user(signed * self.sign)

    def value(self, signed: Floats) -> Floats:
        """The objective of scores that have a target per column."""
        if self.objective == "mean":
            return signed @ self.weights
        return signed[..., self.weights > 0].min(axis=-1)

    def shortfall(self, signed: Floats) -> Floats:
        """How far each score is from its floor; infinitely far where there is no score."""
        gaps = (self.floors - signed).round(12)
        return np.where(np.isnan(gaps), np.inf, gaps).clip(0, np.where(self.floored, np.inf, 0))

    def cells(self, mixes: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        """Every target under every mix, mix by mix."""
        cells = pd.MultiIndex.from_product([mixes, targets], names=["mix", "target"])
        return cells.to_frame(index=False).assign(model=self.model, task=self.task)

    def estimate(self, mixes: Sequence[str]) -> Floats:
        """Signed scores, with a row per mix; NaN for the mix without data."""
        return self.sign * self._ask(mixes, list(self.targets), None)["predicted"]

    def answer(
        self, mixes: Sequence[str], targets: Sequence[str] | None = None
    ) -> dict[str, np.ndarray]:
        """Each column of `Predictor.predict`, not signed, with a row per mix."""
        return self._ask(mixes, list(self.targets if targets is None else targets), self.coverage)

    def summarise(self, answer: dict[str, np.ndarray]) -> dict[str, Floats]:
        """The objective's `score` on the user's scale, and that of the `lower` and `upper` ends."""
        columns = {"score": "predicted", "lower": "lower", "upper": "upper"}
        return {
            name: self.shown(self.value(self.sign * answer[column]))
            for name, column in columns.items()
        }

    def rerun(self, mix: str) -> str:
        """A mix that stands for a new run of this one.

        A measured mix is predicted as it was measured, luck included. A hair's breadth away the
        predictor gives what it expects, which is what other mixes must be compared with.
        """
        if mix not in self.sheet.table.mixes:
            return mix
        return join_mix({pivot: size * NUDGE for pivot, size in split_mix(mix).items()})

    def _ask(
        self, mixes: Sequence[str], targets: list[str], coverage: float | None
    ) -> dict[str, np.ndarray]:
        # A call needs some mix to ask about, even if all of these are empty.
        distinct = pd.Index([mix for mix in mixes if mix] or self.sheet.runs[:1]).unique()
        found = self.trained.predict_cells(self.cells(distinct, targets), coverage=coverage)
        return {
            column: pd.DataFrame(values.to_numpy().reshape(len(distinct), -1), distinct)
            .reindex(mixes)
            .to_numpy()
            for column, values in found.items()
        }
