"""Fit the prior to the library."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from perfpred.features import load_profile
from perfpred.prior.covariates import facts, of_mixes, of_model
from perfpred.prior.curves import Curves, Run, design
from perfpred.prior.fitted import Prior
from perfpred.prior.levels import Benchmark, Levels, fit_levels
from perfpred.prior.orientation import Orientation
from perfpred.prior.posterior import TOP
from perfpred.scores import Metric
from perfpred.scores.matrix import Floats, additive_effects

BEST, DECENT, ABOVE_CHANCE = 5, 0.5, 0.1
"""A run is decent if, in this many of its best languages, it is this share as far above chance as
the table's best run. Under this margin it is guessing, and teaches nothing."""

FEWEST_FOR_LEVELS, FEWEST_FOR_CURVE, ENOUGH = 9, 14, 60
"""How many languages a table needs to be used, and from how many it has its full weight."""

MOST_RUNS, LARGEST, LEAST_HEIGHT = 14, 10, 0.05
"""How many of a table's runs get a curve, how many languages give their top, and its least."""


@dataclass(frozen=True, eq=False)
class LibraryTable:
    """One task of one source: `runs` (model, mix, profile) by targets, with NaN for gaps."""

    source: str
    name: str
    corpus: str
    metric: Metric
    runs: pd.DataFrame
    keys: list[str]
    scores: Floats

    @classmethod
    def split(cls, library: pd.DataFrame) -> list[LibraryTable]:
        """The tables of what `read_library` gives."""
        tables = []
        for _, rows in library.groupby(["source", "table"]):
            first, wide = (
                rows.iloc[0],
                rows.pivot_table("score", ["model", "mix", "profile"], "target"),
            )
            sign, bounded = bool(first["higher_is_better"]), bool(first["bounded"])
            metric = Metric(first["metric"], 1.0, sign, bounded, first["chance"])
            about = first["source"], first["table"], first["corpus"]
            runs = wide.index.to_frame(index=False)
            tables.append(cls(*about, metric, runs, list(wide.columns), wide.to_numpy()))
        return tables

    @property
    def oriented(self) -> Floats:
        """The scores on 0-1, higher being better."""
        known = self.scores[~np.isnan(self.scores)]
        return Orientation.of(self.metric, known, self.metric.sign)(self.scores)

    @property
    def margins(self) -> Floats:
        """How far above chance each run is in its best languages."""
        best = -np.sort(-self.oriented, axis=1)[:, :BEST]
        return np.nanmean(best, axis=1) - (self.metric.chance or 0)

    @property
    def decent(self) -> np.ndarray:
        """The positions of the runs that are decent."""
        return np.flatnonzero(self.margins >= max(DECENT * self.margins.max(), ABOVE_CHANCE))


class PriorFitter:
    """Fits priors to parts of one library, sharing the work between them."""

    def __init__(self, library: pd.DataFrame) -> None:
        self.tables = LibraryTable.split(library)
        self._keys = tuple(sorted(library["target"].unique()))
        self._benchmarks = {t: found for t in self.tables if (found := self._benchmark(t))}
        self._levels = cache(lambda tables: fit_levels(self._keys, self._of(tables))[0])

    def fit(self, without: Collection[LibraryTable] = ()) -> Prior:
        """The prior from every table but these."""
        tables = [table for table in self.tables if table not in without]
        runs: list[Run] = []
        for source in dict.fromkeys(table.source for table in tables):
            # A user's scores are not among those that gave the levels, so neither are a curve's.
            levels = self._levels(frozenset(t for t in tables if t.source != source))
            found = [list(self._runs(t, levels)) for t in tables if t.source == source]
            # Tables of one source share their models, so they count for the root of their number.
            total = sum(run.weight for some in found for run in some)
            worth = np.sqrt(sum(map(bool, found)))
            runs += [r._replace(weight=r.weight / total * worth) for some in found for r in some]
        return Prior(Levels.fit(self._keys, self._of(tables)), Curves.fit(runs))

    def _of(self, tables: Collection[LibraryTable]) -> list[Benchmark]:
        return [benchmark for table, benchmark in self._benchmarks.items() if table in tables]

    def _benchmark(self, table: LibraryTable) -> Benchmark | None:
        """The table's mean in each language, over decent runs with no data in it."""
        own = of_mixes(list(table.runs["mix"]), table.keys)[..., -1] > 0
        scores = np.where(own, np.nan, table.oriented)[table.decent]
        seen = ~np.isnan(scores).all(axis=0)
        if seen.sum() < FEWEST_FOR_LEVELS:
            return None
        places = np.searchsorted(self._keys, table.keys)[seen]
        return Benchmark(table.source, places, additive_effects(scores[:, seen])[1])

    def _runs(self, table: LibraryTable, levels: Floats) -> Iterator[Run]:
        scores, chance = table.oriented, table.metric.chance or 0
        known, levels = facts(table.keys), levels[np.searchsorted(self._keys, table.keys)]
        usable = (table.margins >= ABOVE_CHANCE) & (
            (~np.isnan(scores)).sum(axis=1) >= FEWEST_FOR_CURVE
        )
        chosen = np.random.default_rng(0).permutation(np.flatnonzero(usable))[:MOST_RUNS]
        for run in chosen:
            _, mix, profile = table.runs.iloc[run]
            model = of_model(load_profile(profile or None))(table.keys)
            seen = ~np.isnan(scores[run])
            covariates = design(levels, known, model, of_mixes([mix], table.keys)[0])[seen]
            web, heights = known[seen, 0], scores[run, seen] - chance
            top = max(float(np.quantile(heights[np.argsort(-web)[:LARGEST]], TOP)), LEAST_HEIGHT)
            weight = min(seen.sum(), ENOUGH) / len(chosen)
            yield Run(covariates, web, heights / top, weight, chance)
