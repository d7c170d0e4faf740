"""See a table as matrices of runs by targets, whose scores are comparable."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np
import numpy.typing as npt
import pandas as pd

from perfpred.errors import InputError
from perfpred.scores.mixes import split_mix
from perfpred.scores.table import Metric, ScoreTable

Floats = npt.NDArray[np.float64]
Positions = npt.NDArray[np.intp]
Mask = npt.NDArray[np.bool_]

MOST_CELLS = 20_000_000

SPARSE_CELLS, SPARSE_SHARE, FEWEST_COVERING = 300_000, 0.1, 3
"""A matrix of more cells is sparse unless this many runs have this share of its targets."""


@dataclass(frozen=True, eq=False)
class ScoreMatrix:
    """One task's scores, with a row per value of `run_column` and a column per target.

    Every row and every column has a score. `tasks` is set in a table of models by several tasks.
    """

    table: ScoreTable
    run_column: str
    tasks: Tasks | None = field(default=None, repr=False)

    @cached_property
    def task(self) -> str:
        """The task's name."""
        return self.table.frame["task"].iloc[0]

    @cached_property
    def others(self) -> list[ScoreMatrix]:
        """The matrices of the other `tasks`."""
        return [m for m in self.tasks.matrices if m.task != self.task] if self.tasks else []

    @cached_property
    def runs(self) -> pd.Index:
        """The models or mixes, sorted."""
        return pd.Index(sorted(self.table.frame[self.run_column].unique().tolist()), object)

    @cached_property
    def targets(self) -> pd.Index:
        """The targets, sorted."""
        return pd.Index(self.table.targets, object)

    @cached_property
    def mixes(self) -> list[str]:
        """The mix of each run."""
        by_mix = self.run_column == "mix"
        return list(self.runs) if by_mix else list(self.table.mixes) * len(self.runs)

    @cached_property
    def metric(self) -> Metric:
        """What the scores measure."""
        return self.table.metrics[self.task]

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
    def known(self) -> Mask:
        """Where there is a score."""
        return ~np.isnan(self.scores)

    @cached_property
    def counts(self) -> tuple[Positions, Positions]:
        """How many scores each run has, and each target."""
        return np.bincount(self.places[0]), np.bincount(self.places[1])

    @cached_property
    def sparse(self) -> bool:
        """Whether it is large, and nearly all its runs have nearly none of its targets."""
        covering = int((self.counts[0] >= SPARSE_SHARE * len(self.targets)).sum())
        return len(self.runs) * len(self.targets) > SPARSE_CELLS and covering < FEWEST_COVERING

    @cached_property
    def amounts(self) -> pd.DataFrame:
        """Each run's amount of data per pivot."""
        return amounts(self.mixes)

    @cached_property
    def sized(self) -> bool:
        """Whether runs differ in stated amounts of data."""
        return len(set(self.mixes)) > 1 and any(":" in mix for mix in self.mixes)

    @cached_property
    def own(self) -> Mask:
        """Where the target has its own data in the run."""
        return own_amounts(self.amounts, list(self.targets)) > 0

    @cached_property
    def effects(self) -> tuple[Floats, Floats]:
        """Each run's offset and each target's level."""
        return additive_effects(self.scores)

    def locate(self, cells: pd.DataFrame) -> tuple[Positions, Positions]:
        """The row and column of each cell; -1 for a run or target that has no score here."""
        return _find(self.runs, cells[self.run_column]), _find(self.targets, cells["target"])

    def filled(self, rows: Positions, columns: Positions) -> Floats:
        """The scores of these rows and columns, with offset plus level in each gap."""
        (offsets, levels), scores = self.effects, self.scores[np.ix_(rows, columns)]
        known = self.table.frame["score"]
        guesses = np.clip(offsets[rows, None] + levels[columns], known.min(), known.max())
        return np.where(np.isnan(scores), guesses, scores)

    def elsewhere(self, keys: Sequence[str]) -> Mask:
        """Which languages another of the `tasks` has, in the same script and any variety."""
        having = self.tasks.by_language if self.tasks else {}
        return np.array(
            [not having.get(k, set()) <= {self.task} for k in without_variety(keys)], bool
        )

    def take(self, rows: Positions | Mask) -> ScoreMatrix:
        """The matrix of some of the table's scores."""
        return replace(self, table=self.table.take(rows))


class Tasks:
    """The matrices of a table whose runs are models, one for each task."""

    def __init__(self) -> None:
        self.matrices: list[ScoreMatrix] = []

    @cached_property
    def offsets(self) -> pd.DataFrame:
        """Each model's offset, with a column per matrix; NaN where it has no score in the task."""
        columns = [pd.Series(matrix.effects[0], matrix.runs) for matrix in self.matrices]
        return pd.concat(columns, axis=1)

    @cached_property
    def models(self) -> pd.Index:
        """Those that have a score in any task."""
        return pd.Index(sorted(set().union(*(matrix.runs for matrix in self.matrices))), object)

    @cached_property
    def by_language(self) -> dict[str, set[str]]:
        """The tasks that have each language and script."""
        found = defaultdict(set)
        for matrix in self.matrices:
            for key in without_variety(matrix.table.targets):
                found[key].add(matrix.task)
        return dict(found)


class ScoreMatrices(list[ScoreMatrix]):
    """A matrix per model and task with a row per mix or, if all share a mix, a row per model."""

    def __init__(self, table: ScoreTable) -> None:
        by_model = len(table.mixes) == 1
        self._columns = ["task"] if by_model else ["model", "task"]
        groups = self._groups(table.frame)
        tasks = Tasks() if by_model and len(groups) > 1 else None
        self._by_key = {
            key: ScoreMatrix(table.take(rows), "model" if by_model else "mix", tasks)
            for key, rows in groups
        }
        super().__init__(self._by_key.values())
        if tasks:
            tasks.matrices = self

    def assign(self, cells: pd.DataFrame) -> Iterator[tuple[ScoreMatrix | None, Positions]]:
        """Each matrix with the positions of its cells; None for cells that belong to none."""
        for key, rows in self._groups(cells):
            yield self._by_key.get(key), rows

    def _groups(self, cells: pd.DataFrame) -> list[tuple[object, Positions]]:
        names = [cells[column].unique() for column in self._columns]
        if all(len(distinct) == 1 for distinct in names):  # The usual case, and far quicker.
            return [(tuple(distinct[0] for distinct in names), np.arange(len(cells)))]
        groups = cells.groupby(self._columns).indices.items()
        return sorted((key if isinstance(key, tuple) else (key,), rows) for key, rows in groups)


def amounts(mixes: Sequence[str], pivots: Sequence[str] | None = None) -> pd.DataFrame:
    """A row per mix of its amount in each of `pivots`, by default all that the mixes have."""
    sizes = [split_mix(mix) for mix in mixes]
    used = list(chain.from_iterable(sizes))
    columns = sorted(set(used)) if pivots is None else list(pivots)
    # A pivot that is not among the columns lands in a spare last one.
    places = defaultdict(lambda: -1, {pivot: place for place, pivot in enumerate(columns)})
    rows = np.repeat(np.arange(len(sizes)), [len(mix) for mix in sizes])
    values = np.zeros((len(sizes), len(columns) + 1))
    where = np.fromiter(map(places.__getitem__, used), np.intp, len(used))
    values[rows, where] = np.fromiter(chain.from_iterable(map(dict.values, sizes)), float)
    return pd.DataFrame(values[:, :-1], columns=pd.Index(columns, dtype=object))


def without_variety(keys: Sequence[str]) -> npt.NDArray[np.str_]:
    """The language and script of each key."""
    return np.array(keys, f"U{len('eng_Latn')}")


def same_language(a: Sequence[str], b: Sequence[str]) -> Floats:
    """1 for each pair of keys that differ in variety at most, else 0."""
    return (without_variety(a)[:, None] == without_variety(b)).astype(float)


def own_amounts(sizes: pd.DataFrame, targets: Sequence[str]) -> Floats:
    """Each target's own data in each mix: that in its language and script, of any variety."""
    return sizes.to_numpy() @ same_language(list(sizes.columns), targets)


def has_own_data(cells: pd.DataFrame) -> Mask:
    """For each cell, whether its target has its own data in its mix."""
    mix, mixes = pd.factorize(cells["mix"])
    target, targets = pd.factorize(cells["target"])
    return own_amounts(amounts(mixes.tolist()), targets.tolist())[mix, target] > 0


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
    return index.get_indexer(pd.Index(distinct.tolist(), object))[codes]
