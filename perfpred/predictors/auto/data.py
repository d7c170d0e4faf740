"""What the components of `auto` learn from."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from perfpred.features import Profile
from perfpred.predictors.auto.hyperpriors import Hyperpriors
from perfpred.predictors.auto.link import Link
from perfpred.predictors.basis import thin
from perfpred.prior import Prior
from perfpred.scores import CELL, ScoreTable
from perfpred.scores.matrix import Floats, Mask, ScoreMatrix, without_variety
lazy from perfpred.predictors.auto.component import Component

_MEMBERS = {
    "family": ["family"],
    "script": ["script", "unspaced"],
    "geography": ["geography"],
    "typology": ["syntax"],
    "tokenizer": ["subwords", "fertility", "unknown_rate"],
    "pre-training size": ["data_size", "pretrained", "relatives"],
    "web size": ["web_size", "wiki_size"],
    "alignment": ["alignment", "retrieval", "embedding"],
    "prior": ["library"],
    "other tasks and models": ["related"],
    "likeness to the pivots": ["closeness"],
}
GROUPS = {name: group for group, names in _MEMBERS.items() for name in names}
"""The group of each similarity and signal, by which it is reported or left out."""

MOST_RELATED, FEWEST_SHARED = 8, 3
"""How many other matrices lend their levels, and how many shared targets show a slope."""


@dataclass(frozen=True, eq=False)
class TrainingData:
    """One matrix, the rest of its table, and the components that have been fitted to them.

    `profile` serves the matrix as a whole, and `profile_of` gives each model's own.
    `related` has a column per other matrix, with its level in each language and script. `without`
    names the groups of signals that may not be used. `withheld` are the languages that an inner
    fold hides from the other matrices too; read those through `table`, which leaves them out.
    """

    matrix: ScoreMatrix
    profile: Profile
    profile_of: Callable[[str], Profile]
    hyper: Hyperpriors
    prior: Prior | None
    related: pd.DataFrame
    without: frozenset[str]
    _source: ScoreMatrix
    _matrices: Sequence[ScoreMatrix]
    withheld: Sequence[str] = ()
    fits: dict[str, Any] = field(default_factory=dict, init=False)

    def fitted[C: Component](self, component: type[C]) -> C:
        """The component, fitted to this data once. One component reaches another in this way."""
        if component.name not in self.fits:
            self.fits[component.name] = component.fit(self)
        return self.fits[component.name]

    def take(self, rows: Mask, withheld: Sequence[str] = ()) -> TrainingData:
        """The data with only some of the matrix's scores, and no others in `withheld`."""
        hidden = [*self.withheld, *without_variety(withheld)]
        related = self.related.drop(hidden, errors="ignore") if self.related.size else self.related
        return replace(self, matrix=self.matrix.take(rows), related=related, withheld=hidden)

    @cached_property
    def table(self) -> ScoreTable:
        """All the scores that may be learned from, of every task and model."""
        frames = [m.table.frame for m in self._matrices if m is not self._source]
        kept = [f[~np.isin(without_variety(f["target"]), self.withheld)] for f in frames]
        frame = pd.concat([self.matrix.table.frame, *kept]).sort_values(CELL, ignore_index=True)
        return replace(self.matrix.table, frame=frame)

    @cached_property
    def link(self) -> Link:
        """The scale on which this matrix's effects add up."""
        return Link(self.matrix)

    @cached_property
    def dense(self) -> TrainingData:
        """The data without the targets that have too few scores to tell their level."""
        sparse = thin(self.matrix.known.sum(axis=0))
        return self.take(~sparse[self.matrix.places[1]]) if sparse.any() else replace(self)

    @cached_property
    def textless(self) -> TrainingData:
        """The data without what was measured on a language's text."""
        return replace(self, without=self.without | {GROUPS["fertility"], GROUPS["alignment"]})

    def allowed(self, found: dict[str, Floats]) -> dict[str, Floats]:
        """Similarities or signals by name, with zeros in place of those that may not be used."""
        return {
            name: np.zeros_like(values) if GROUPS[name.split()[0]] in self.without else values
            for name, values in found.items()
        }


def related_levels(matrix: ScoreMatrix, matrices: Sequence[ScoreMatrix]) -> pd.DataFrame:
    """Levels by language and script, in the other matrices that share most targets with this."""
    own = set(matrix.table.targets)
    shared = {m: len(own.intersection(m.table.targets)) for m in matrices if m is not matrix}
    levels = [
        pd.Series(other.effects[1]).groupby(without_variety(other.table.targets)).mean()
        for other in heapq.nlargest(MOST_RELATED, shared, key=shared.__getitem__)
        if shared[other] >= FEWEST_SHARED
    ]
    return pd.DataFrame(dict(enumerate(levels)))
