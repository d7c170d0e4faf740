"""The plain matrix that the parts of `auto` learn from, and the cells that they are asked about."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from perfpred.features import Profile
from perfpred.features.matrix import amounts
from perfpred.predictors.sheets import Floats, Positions
from perfpred.protocols import Mask
from perfpred.scores import Metric

PLAIN = len("eng_Latn")
"""How much of a key names the language and script, without the variety."""

MARGIN = 0.02
"""Keeps the logit of a score of 0 or 1 finite."""

GROUPS = {
    name: group
    for group, names in {
        "family": ["family"],
        "script": ["script", "unspaced"],
        "geography": ["geography"],
        "typology": ["syntax"],
        "tokenizer": ["subwords", "fertility", "unknown_rate"],
        "pre-training size": ["data_size", "pretrained", "relatives"],
        "web size": ["web_size", "wiki_size"],
        "alignment": ["alignment", "retrieval", "embedding"],
        "SIB-200 level": ["probe"],
        "other tasks and models": ["related"],
        "likeness to the pivots": ["closeness"],
    }.items()
    for name in names
}
"""The group of each likeness and signal, by which it is reported or left out."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Scores of runs by targets, with NaN for gaps; every row and column has a score.

    `related` has a column per other sheet of the table, with its level in each language.
    `without` names the groups of signals that may not be used.
    """

    scores: Floats
    mixes: list[str]
    targets: list[str]
    metric: Metric
    profile: Profile
    related: pd.DataFrame
    without: frozenset[str]

    @cached_property
    def known(self) -> Mask:
        """Where there is a score."""
        return ~np.isnan(self.scores)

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
        """Where a run has data in the target itself."""
        return own_amounts(self.amounts, self.targets) > 0

    def keep(self, cells: Mask) -> tuple["Grid", Positions, Positions]:
        """The grid of these cells alone, and each row's and column's place in it, or -1."""
        cells = cells & self.known
        rows, columns = cells.any(axis=1), cells.any(axis=0)
        kept = replace(
            self,
            scores=np.where(cells, self.scores, np.nan)[np.ix_(rows, columns)],
            mixes=[self.mixes[row] for row in np.flatnonzero(rows)],
            targets=[self.targets[column] for column in np.flatnonzero(columns)],
        )
        return kept, *(np.where(used, used.cumsum() - 1, -1) for used in (rows, columns))  # type: ignore[return-value]

    def allowed(self, found: dict[str, Floats]) -> dict[str, Floats]:
        """Likenesses or signals by name, with zeros in place of those that may not be used."""
        return {
            name: np.zeros_like(values) if GROUPS[name.split()[0]] in self.without else values
            for name, values in found.items()
        }

    def link(self, scores: Floats) -> Floats:
        """Scores on a scale without bounds, where effects add up better."""
        if not self.metric.bounded:
            return np.log(np.maximum(scores, 0) + self._offset)
        share = MARGIN + (1 - 2 * MARGIN) * np.clip(scores, 0, 1)
        return np.log(share / (1 - share))

    def unlink(self, values: Floats) -> Floats:
        """The inverse of `link`."""
        if not self.metric.bounded:
            return np.maximum(np.exp(np.minimum(values, 50)) - self._offset, 0)
        return np.clip((0.5 + np.tanh(values / 2) / 2 - MARGIN) / (1 - 2 * MARGIN), 0, 1)

    def magnitude(self, scores: Floats) -> Floats:
        """What errors are proportional to: the score itself if it has no bound, else 1."""
        return np.ones_like(scores) if self.metric.bounded else np.abs(scores) + self._offset

    def spread(self, values: Floats, deviations: Floats) -> Floats:
        """Standard deviations on the linked scale, as they show in the scores."""
        return (self.unlink(values + deviations) - self.unlink(values - deviations)) / 2

    @cached_property
    def _offset(self) -> float:
        return MARGIN * float(np.nanmedian(self.scores)) or MARGIN


@dataclass(frozen=True)
class Block:
    """Every pair of some runs and some targets, with their rows and columns in a grid, or -1."""

    mixes: list[str]
    rows: Positions
    targets: list[str]
    columns: Positions

    @classmethod
    def of(cls, grid: Grid) -> "Block":
        """All the cells of a grid."""
        return cls(
            grid.mixes, np.arange(len(grid.mixes)), grid.targets, np.arange(len(grid.targets))
        )

    def pick(self, matrix: np.ndarray) -> np.ndarray:
        """The block's cells of a matrix shaped like the grid."""
        return matrix[np.ix_(self.rows, self.columns)]


def own_amounts(sizes: pd.DataFrame, targets: list[str]) -> Floats:
    """Each mix's amount of data in each target's own language and script."""
    return sizes.to_numpy() @ same_language(list(sizes.columns), targets)


def same_language(a: list[str], b: list[str]) -> Floats:
    """1 for each pair that differs in variety at most, else 0."""
    return (_plain(a)[:, None] == _plain(b)).astype(float)


def _plain(keys: list[str]) -> np.ndarray:
    return np.array(keys, f"U{PLAIN}")
