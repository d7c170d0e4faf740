"""See a table as sheets: matrices of runs by targets whose scores are comparable."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import numpy.typing as npt
import pandas as pd

from perfpred.errors import InputError
from perfpred.scores import Metric, ScoreTable

Floats = npt.NDArray[np.floating]
Positions = npt.NDArray[np.intp]

MOST_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """One task's scores, with a row per value of `run_column` and a column per target."""

    table: ScoreTable
    run_column: str

    @cached_property
    def runs(self) -> pd.Index:
        """The models or mixes, sorted."""
        return pd.Index(sorted(self.table.frame[self.run_column].unique()))

    @cached_property
    def targets(self) -> pd.Index:
        """The targets, sorted."""
        return pd.Index(self.table.targets)

    @cached_property
    def target_set(self) -> frozenset[str]:
        """The targets, for comparing sheets."""
        return frozenset(self.table.targets)

    @cached_property
    def mixes(self) -> list[str]:
        """The mix of each run."""
        by_mix = self.run_column == "mix"
        return list(self.runs) if by_mix else list(self.table.mixes) * len(self.runs)

    @cached_property
    def metric(self) -> Metric:
        """What the scores measure."""
        return self.table.metrics[self.table.frame["task"].iloc[0]]

    @cached_property
    def places(self) -> tuple[Positions, Positions]:
        """The row and column of each of the table's scores."""
        return self.locate(self.table.frame)

    @cached_property
    def scores(self) -> Floats:
        """The matrix, with NaN where there is no score."""
        shape = len(self.runs), len(self.targets)
        if shape[0] * shape[1] > MOST_CELLS:
            raise InputError(
                f"{self.table.name} has {shape[0]:,} runs by {shape[1]:,} targets in one task, "
                f"past the limit of {MOST_CELLS:,} cells. Split it, or leave out some runs."
            )
        scores = np.full(shape, np.nan)
        scores[self.places] = self.table.frame["score"]
        return scores

    @cached_property
    def effects(self) -> tuple[Floats, Floats]:
        """Each run's offset and each target's level."""
        return additive_effects(self.scores)

    def locate(self, cells: pd.DataFrame) -> tuple[Positions, Positions]:
        """The row and column of each cell; -1 for a run or target that has no score here."""
        return _find(self.runs, cells[self.run_column]), _find(self.targets, cells["target"])


class Sheets:
    """A sheet per model and task with a row per mix or, if all share a mix, a row per model."""

    def __init__(self, table: ScoreTable) -> None:
        by_model = len(table.mixes) == 1
        self._columns = ["task"] if by_model else ["model", "task"]
        groups = self._groups(table.frame)
        self.all = [
            Sheet(table.take(rows), "model" if by_model else "mix") for rows in groups.values()
        ]
        self._numbers = {key: number for number, key in enumerate(groups)}

    def assign(self, cells: pd.DataFrame) -> Iterator[tuple[int | None, Positions]]:
        """Each sheet's number with the positions of its cells; None for cells of no sheet."""
        for key, rows in self._groups(cells).items():
            yield self._numbers.get(key), rows

    def _groups(self, cells: pd.DataFrame) -> dict[object, Positions]:
        return dict(sorted(cells.groupby(self._columns).indices.items()))


def additive_effects(scores: Floats, *, shrinkage: float = 0.0) -> tuple[Floats, Floats]:
    """Row offsets and column levels that fit the known scores best, by alternating least squares.

    `shrinkage` adds that many average scores to each row and column.
    """
    known = ~np.isnan(scores)
    mean = scores[known].mean()
    centred, weights = np.where(known, scores - mean, 0), known.astype(float)
    rows, columns = (np.maximum(known.sum(axis) + shrinkage, 1) for axis in (1, 0))
    offsets = np.zeros(len(scores))
    for _ in range(20):
        levels = (centred.sum(axis=0) - offsets @ weights) / columns
        offsets = (centred.sum(axis=1) - weights @ levels) / rows
    return offsets - offsets.mean(), levels + mean + offsets.mean()


def _find(index: pd.Index, values: pd.Series) -> Positions:
    codes, distinct = pd.factorize(values)
    return index.get_indexer(distinct)[codes]
