"""The interface of a component: one way for `auto` to estimate cells."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from perfpred.predictors.auto.data import TrainingData
from perfpred.predictors.basis import Kind
from perfpred.scores.matrix import Floats, Positions, ScoreMatrix, amounts

__all__ = ["Block", "Component", "Estimates", "Kind", "TrainingData"]


@dataclass(frozen=True)
class Block:
    """Every pair of some runs and some targets.

    `rows` and `columns` are their places in the matrix, or -1 for one that has no score there.
    Standard deviations are needed only `with_std`. A block `around` cells has its runs' `names`.
    """

    mixes: list[str]
    rows: Positions
    targets: list[str]
    columns: Positions
    with_std: bool = True
    names: Sequence[str] = ()

    @classmethod
    def of(cls, matrix: ScoreMatrix, targets: list[str]) -> Block:
        """All the matrix's runs, on these targets."""
        rows = np.arange(len(matrix.runs))
        return cls(matrix.mixes, rows, targets, matrix.targets.get_indexer(targets))

    @classmethod
    def around(cls, matrix: ScoreMatrix, cells: pd.DataFrame) -> tuple[Block, Positions, Positions]:
        """The least block that has these cells, and each one's row and column in it."""
        rows, columns = matrix.locate(cells)
        mix, mixes = pd.factorize(cells["mix"])
        target, targets = pd.factorize(cells["target"])
        name, names = (mix, mixes) if matrix.run_column == "mix" else pd.factorize(cells["model"])
        _, first, run = np.unique(name * len(mixes) + mix, return_index=True, return_inverse=True)
        columns = columns[np.unique(target, return_index=True)[1]]
        places = rows[first], targets.tolist(), columns
        return (
            cls(mixes[mix[first]].tolist(), *places, names=names[name[first]].tolist()),
            run,
            target,
        )

    @cached_property
    def amounts(self) -> pd.DataFrame:
        """Each run's amount of data per pivot."""
        return amounts(self.mixes)

    def pick(self, values: np.ndarray) -> np.ndarray:
        """The block's cells of an array shaped like the matrix."""
        return values[np.ix_(self.rows, self.columns)]

    def moved(self, matrix: ScoreMatrix, part: ScoreMatrix) -> Block:
        """The same cells, with their places in a part of the matrix."""
        if part is matrix:
            return self
        rows = np.r_[part.runs.get_indexer(matrix.runs), -1][self.rows]
        return replace(self, rows=rows, columns=part.targets.get_indexer(self.targets))


class Estimates(NamedTuple):
    """Scores by the name of the variant that gave them, and perhaps their standard deviation.

    The blend weighs each variant on its own. A lone one needs no name.
    """

    means: dict[str, Floats]
    std: Floats | None = None


@dataclass(frozen=True)
class Component(ABC):
    """A subclass is a frozen dataclass of what it learns, which is saved and loaded with it.

    Its fields may be arrays, JSON values, dicts of those, and other such dataclasses.
    """

    name: ClassVar[str]

    kinds: ClassVar[Collection[Kind]]
    """The kinds of query that it serves."""

    fallback: ClassVar[bool] = False
    """Whether it starts with no weight, and gains some only where held-out cells favour it."""

    dense: ClassVar[bool] = False
    """Whether it needs runs that share many targets, so that it serves no sparse matrix."""

    sized: ClassVar[bool] = False
    """Whether it needs runs that differ in stated amounts of data."""

    @classmethod
    def serves(cls, kind: Kind, matrix: ScoreMatrix) -> bool:
        """Whether it estimates queries of this kind about this matrix."""
        if kind not in cls.kinds or (cls.dense and matrix.sparse):
            return False
        return not cls.sized or matrix.sized

    @classmethod
    def fit(cls, data: TrainingData) -> Self:
        """Learn from the data."""
        return cls()

    @abstractmethod
    def predict(self, data: TrainingData, block: Block) -> Estimates:
        """Arrays of the block's runs by its targets, from the data that it was fitted to."""
