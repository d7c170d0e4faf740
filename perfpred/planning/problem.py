"""The targets of a plan, and what a predictor says about them under any mix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from perfpred.predictors import TrainedPredictor
from perfpred.scores import Metric
from perfpred.scores.matrix import Floats, Mask, ScoreMatrix
from perfpred.scores.mixes import join_mix, split_mix

Objective = Literal["mean", "worst"]

PERTURBATION = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Problem:
    """Targets, with the user's spelling by key, under one model and task.

    Scores here are on 0-1 and `signed`, so that higher is better. So are `floors`, which are
    minus infinity for a target that has none. `weights` sum to 1.
    """

    trained: TrainedPredictor
    model: str
    task: str
    metric: Metric
    targets: dict[str, str]
    weights: Floats
    objective: Objective
    floors: Floats
    coverage: float

    @cached_property
    def matrix(self) -> ScoreMatrix:
        """The scores of this model and task."""
        frame = self.trained.table.frame
        rows = (frame["model"] == self.model) & (frame["task"] == self.task)
        return ScoreMatrix(self.trained.table.take(rows.to_numpy()), "mix")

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

    def estimate(self, mixes: Sequence[str]) -> Floats:
        """Signed scores, with a row per mix; NaN for the mix without data."""
        return self.metric.sign * self.predict(mixes, intervals=False)["predicted"]

    def predict(
        self, mixes: Sequence[str], targets: Iterable[str] | None = None, *, intervals: bool = True
    ) -> dict[str, np.ndarray]:
        """Each column of `Predictor.predict`, not signed, with a row per mix."""
        # A call needs some mix to ask about, even if all of these are empty.
        distinct = pd.Index([mix for mix in mixes if mix] or self.matrix.runs[:1]).unique()
        cells = self.cells(distinct, list(self.targets if targets is None else targets))
        found = self.trained.predict_cells(cells, coverage=self.coverage if intervals else None)
        return {
            column: pd.DataFrame(values.to_numpy().reshape(len(distinct), -1), distinct)
            .reindex(mixes)
            .to_numpy()
            for column, values in found.items()
        }

    def summarise(self, prediction: dict[str, np.ndarray]) -> dict[str, Floats]:
        """The objective's `score` on the user's scale, and that of the `lower` and `upper` ends."""
        columns = {"score": "predicted", "lower": "lower", "upper": "upper"}
        return {
            name: self.to_user(self.value(self.metric.sign * prediction[column]))
            for name, column in columns.items()
        }

    def rerun(self, mix: str) -> str:
        """A mix that stands for a new run of this one.

        A measured mix is predicted as it was measured, noise included. Perturbed slightly, the
        predictor gives its expectation, which is what other mixes must be compared with.
        """
        if mix not in self.matrix.table.mixes:
            return mix
        return join_mix({pivot: size * PERTURBATION for pivot, size in split_mix(mix).items()})
