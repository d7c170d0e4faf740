"""The targets of a plan, and what a predictor says about them under any mix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from perfpred.predictors import TrainedPredictor
from perfpred.predictors.auto.components.curves import failed_runs
from perfpred.scores import Metric
from perfpred.scores.matrix import Floats, Mask, ScoreMatrix
from perfpred.scores.mixes import join_mix, split_mix

Objective = Literal["mean", "worst"]

PERTURBATION = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Problem:
    """Targets, with the user's spelling by key, under one model and task.

    Scores here are on 0-1 and `signed`, so that higher is better. So are `floors`, which are
    minus infinity for a target that has none. `weights` sum to 1. A floor is to be reached with
    the `probability`.
    """

    trained: TrainedPredictor
    model: str
    task: str
    metric: Metric
    targets: dict[str, str]
    weights: Floats
    objective: Objective
    floors: Floats
    coverage: float = 0.9
    probability: float = 0.9

    @cached_property
    def matrix(self) -> ScoreMatrix:
        """The scores of this model and task."""
        frame = self.trained.table.frame
        rows = (frame["model"] == self.model) & (frame["task"] == self.task)
        return ScoreMatrix(self.trained.table.take(rows.to_numpy()), "mix")

    def without_failed_runs(self) -> tuple[Problem, list[str]]:
        """The problem with a predictor that never saw the runs that failed, and their mixes."""
        failed = list(self.matrix.runs[failed_runs(self.matrix)])
        if not failed:
            return self, []
        table, frame = self.trained.table, self.trained.table.frame
        rows = frame["mix"].isin(failed) & (frame["model"] == self.model)
        rows &= frame["task"] == self.task
        predictor = self.trained.predictor.refit(table.take(~rows.to_numpy()))
        return replace(self, trained=TrainedPredictor(predictor)), failed

    @property
    def direction(self) -> str:
        """A sentence on which way is better."""
        return f"For this metric, {self.metric.direction}."

    @property
    def floored(self) -> Mask:
        """Which targets have a floor."""
        return np.isfinite(self.floors)

    def to_user(self, signed: Floats) -> Floats:
        """Signed scores on the user's scale."""
        return self.metric.to_user(signed * self.metric.sign)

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

    def assured(self, mix: str) -> Floats:
        """The signed score that a run reaches with the stated `probability`; NaN without data."""
        coverage = max(2 * self.probability - 1, 1e-9)
        found = replace(self, coverage=coverage).predict([mix])
        return self.metric.sign * found["lower" if self.metric.sign > 0 else "upper"][0]

    def predict(self, mixes: Sequence[str]) -> dict[str, np.ndarray]:
        """Each column of `Predictor.predict`, not signed, with a row per mix."""
        # A call needs some mix to ask about, even if all of these are empty.
        distinct = pd.Index([mix for mix in mixes if mix] or self.matrix.runs[:1]).unique()
        cells = self.cells(distinct, list(self.targets))
        return {
            column: pd.DataFrame(values.to_numpy().reshape(len(distinct), -1), distinct)
            .reindex(mixes)
            .to_numpy()
            for column, values in self.trained.predict_cells(cells, coverage=self.coverage).items()
        }

    def summarise(self, prediction: dict[str, np.ndarray]) -> dict[str, Floats]:
        """The objective's `score` on the user's scale, and that of the `lower` and `upper` ends."""
        columns = {"score": "predicted", "lower": "lower", "upper": "upper"}
        return {
            name: self.to_user(self.value(self.metric.sign * prediction[column]))
            for name, column in columns.items()
        }

    def gain(self, before: str, after: str) -> float:
        """What `predict` expects of a new run of one mix over one of another; NaN without data."""
        predicted = self.predict([self._rerun(before), self._rerun(after)])["predicted"]
        return float(np.diff(self.value(self.metric.sign * predicted))[0])

    def _rerun(self, mix: str) -> str:
        """A measured mix is predicted with its run's luck; perturbed slightly, it is not."""
        if mix not in self.matrix.table.mixes:
            return mix
        return join_mix({pivot: size * PERTURBATION for pivot, size in split_mix(mix).items()})
