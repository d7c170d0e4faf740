"""Scores as observations by models, and the ranks in each observation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import numpy.typing as npt
import pandas as pd
from scipy import sparse, stats

from perfpred.scores import Metric

Array = npt.NDArray[np.floating]
Ties = Literal["average", "ordinal"]
Weigh = Literal["tasks", "languages"]

OBSERVATION = ["task", "mix", "target", "checkpoint"]
"""The columns that name one contest between the models."""

DRAWS = 200
"""How often the predicted scores are drawn."""

SHARED_ERROR = 0.5
"""The correlation between the errors of one model's predicted scores.

A model's level is estimated from the few cells that it has, and a wrong level moves all its
predictions one way. Independent errors would cancel out in the average rank, as these do not.
"""


@dataclass(frozen=True, eq=False)
class BlockDesign:
    """A row per observation, which is a block in Friedman's sense, and a column per model.

    `scores` is missing where a model has none, and `spread` wherever a score is not predicted.
    `order` is each score's place in the input. `signs` is 1 where higher is better, else -1.
    """

    observations: pd.DataFrame
    models: list[str]
    scores: Array
    spread: Array
    order: Array
    signs: Array

    @classmethod
    def from_cells(cls, cells: pd.DataFrame, metrics: Mapping[str, Metric]) -> BlockDesign:
        """Lay out the cells, with observations and models sorted."""
        wide = cells.pivot(index=OBSERVATION, columns="model", values=["score", "spread", "order"])
        observations = wide.index.to_frame(index=False)
        signs = {task: metrics[task].sign for task in observations["task"].unique()}
        return cls(
            observations,
            list(wide["score"]),
            # Scores that differ only by the rounding of an average or a percentage are ties.
            wide["score"].to_numpy(float).round(12),
            wide["spread"].to_numpy(float),
            wide["order"].to_numpy(float),
            observations["task"].map(signs).to_numpy(float)[:, None],
        )

    def __len__(self) -> int:
        return len(self.observations)

    def take(self, rows: npt.ArrayLike) -> BlockDesign:
        """The design of the observations under a mask."""
        rows = np.asarray(rows)
        arrays = (array[rows] for array in (self.scores, self.spread, self.order, self.signs))
        return BlockDesign(self.observations[rows].reset_index(drop=True), self.models, *arrays)

    def shared(self) -> BlockDesign:
        """The observations in which every model has a score."""
        return self.take(~np.isnan(self.scores).any(axis=1))

    @property
    def predicted(self) -> npt.NDArray[np.bool_]:
        """Which scores are predictions."""
        return ~np.isnan(self.spread)

    @property
    def measured(self) -> Array:
        """The measured scores, signed so that higher is better; missing elsewhere."""
        return np.where(self.predicted, np.nan, self.scores * self.signs)

    def pooling(self, weigh: Weigh) -> sparse.csr_array:
        """The matrix that averages observations into units, which weigh the same.

        A unit is a task in a language, whatever the checkpoint, or else a language. Units are
        what is resampled and tested.
        """
        columns = ["target"] if weigh == "languages" else ["task", "mix", "target"]
        units = self.observations.groupby(columns).ngroup().to_numpy()
        return sparse.csr_array((1 / np.bincount(units)[units], (units, np.arange(len(units)))))

    def draw_ranks(self, ties: Ties, rng: np.random.Generator) -> Iterator[Array]:
        """The ranks in a shared design: once if all is measured, else for each of `DRAWS` draws."""
        ranks = rank_rows(self.scores * self.signs, self.order, ties)
        unsure = self.predicted.any(axis=1)
        if not unsure.any():
            yield ranks
            return
        part = self.take(unsure)
        spread = np.nan_to_num(part.spread)
        for _ in range(DRAWS):
            common, own = rng.standard_normal(len(self.models)), rng.standard_normal(spread.shape)
            errors = np.sqrt(SHARED_ERROR) * common + np.sqrt(1 - SHARED_ERROR) * own
            drawn = ranks.copy()
            drawn[unsure] = rank_rows(part.scores * part.signs + spread * errors, part.order, ties)
            yield drawn


def rank_rows(merits: Array, order: Array, ties: Ties) -> Array:
    """Ranks within each row, 1 for the greatest merit. Ordinal ties go to the lower `order`."""
    if ties == "average":
        return stats.rankdata(-merits, axis=1)
    return np.lexsort((order, -merits), axis=1).argsort(axis=1) + 1.0
