"""Reach languages and pivots that have no score.

On the linked scale, a score is its target's level, plus what the mix offers that target (data in
it, and in languages like it), plus a remainder. Nearly all the error for a new language is in its
level, so the three are learned apart: the offer from every cell, the others across languages.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from perfpred.features.matrix import amounts
from perfpred.predictors.auto.gaussian import one_thread, spaced, squared_distances
from perfpred.predictors.auto.grid import Block, Grid, own_amounts, same_language
from perfpred.predictors.auto.languages import Process
from perfpred.predictors.auto.likeness import kinship, likeness, measured_likeness
from perfpred.predictors.auto.space import Space
from perfpred.predictors.sheets import Floats

MOST_RUNS, MOST_LANGUAGES = 1000, 1600
OWN_DOSES = (0.002, 0.05, 1.0)
OFFERS = [
    *["own data"] * len(OWN_DOSES),
    *["family", "script", "geography", "syntax"] * 2,
    *["subwords", "alignment", "total data", "level of the pivots"],
]
OWN = len(OWN_DOSES)
RIDGE = 0.03


@dataclass(frozen=True)
class Transfer:
    """The fitted model. `remainders` is shaped like the grid, and `levels` has one per target.

    `slopes` weigh the offers, and `damping` says how own data shrinks the rest of a score.
    """

    levels: Floats
    slopes: Floats
    damping: Floats
    remainders: Floats
    level_process: Process
    remainder_process: Process

    @classmethod
    @one_thread()
    def fit(cls, grid: Grid) -> "Transfer":
        values = grid.link(grid.scores)
        some = spaced(len(values), MOST_RUNS)
        slopes, damping = _regress(
            _offers(grid, grid.amounts.iloc[some], grid.targets), values[some]
        )
        gain, sway = _effects(grid, grid.amounts, grid.targets, slopes, damping)
        weights = np.where(grid.known, sway, 0)
        levels = np.nansum(weights * (values - gain), axis=0) / (weights**2).sum(axis=0)
        remainders = np.nan_to_num(values - gain - sway * levels)
        # A gap, or a cell that own data has damped, says little: it leans on its run's usual.
        usual = (weights * remainders).sum(axis=1) / ((weights**2).sum(axis=1) + 0.5)
        trust = np.minimum(weights, 1) ** 2
        remainders = trust * remainders / sway + (1 - trust) * usual[:, None]

        space, _ = Space.of(grid, _examples(grid.targets), [])
        used = spaced(len(levels), MOST_LANGUAGES)
        processes = [Process.fit(space, y[used]) for y in (_soften(levels)[:, None], remainders.T)]
        return cls(levels, slopes, damping, remainders, *processes)

    @classmethod
    def restore(cls, fields: dict[str, Any]) -> "Transfer":
        """The inverse of `dataclasses.asdict`."""
        processes: dict[str, Any] = {
            name: Process(**fields[name]) for name in fields if name.endswith("process")
        }
        return cls(**fields | processes)

    def predict(self, grid: Grid, block: Block) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each cell, on the linked scale."""
        new = block.columns < 0
        levels, remainders = self.levels[block.columns], self.remainders[:, block.columns]
        level_doubt, doubt = np.zeros(len(new)), np.zeros(len(new))
        if new.any():
            _, asked = self.spaces(grid, [t for t, n in zip(block.targets, new, strict=True) if n])
            found, level_doubt[new] = self.level_process.predict(asked)
            shapes, doubt[new] = self.remainder_process.predict(asked)
            levels[new], remainders[:, new] = found[:, 0], shapes.T

        sizes, fresh = amounts(block.mixes), block.rows < 0
        rest = remainders[block.rows]
        if fresh.any():
            rest[fresh] = self._borrow(grid, sizes[fresh]) @ remainders
        unexplained = (remainders.var(axis=0) + self.remainders.var()) / 2
        variance = level_doubt + doubt + np.outer(fresh, unexplained) + 1e-8
        gain, sway = _effects(grid, sizes, block.targets, self.slopes, self.damping)
        return gain + sway * (levels + rest), np.maximum(sway, 0.6) * np.sqrt(variance)

    def spaces(self, grid: Grid, asked: list[str]) -> tuple[Space, Space]:
        """The languages that the processes learned from, and the asked ones."""
        return Space.of(grid, _examples(grid.targets), asked)

    def misfits(self) -> Floats:
        """For each example language, how far each run's score is from what the others predict."""
        return self.level_process.misfits() + self.remainder_process.misfits()

    def offer_shares(self, grid: Grid) -> pd.Series:
        """How much the fitted scores vary through each offer."""
        offers = _offers(grid, grid.amounts.iloc[spaced(len(grid.mixes), 200)], grid.targets)
        return pd.Series(np.abs(self.slopes) * offers.std(axis=0).mean(axis=0), OFFERS)

    def _borrow(self, grid: Grid, sizes: pd.DataFrame) -> Floats:
        """Weights over the grid's runs that stand in for each new mix: kernel ridge regression."""
        some = spaced(len(grid.mixes), MOST_RUNS)
        weights = np.zeros((len(sizes), len(grid.mixes)))
        if len(set(grid.mixes)) == 1:
            return weights
        pivots = list(grid.amounts.columns)

        def place(table: pd.DataFrame) -> Floats:
            alike = kinship(grid, list(table.columns), pivots)
            doses = _dose(grid, table.to_numpy())
            return doses @ (alike + same_language(list(table.columns), pivots))

        known, asked = place(grid.amounts.iloc[some]), place(sizes)
        apart = squared_distances(known, known)
        scale = apart.mean() + 1e-12
        covariance = np.exp(-apart / scale) + 0.3 * np.eye(len(some))
        weights[:, some] = np.exp(-squared_distances(asked, known) / scale) @ np.linalg.inv(
            covariance
        )
        return weights


def _soften(levels: Floats) -> Floats:
    """Draw the extremes in: a language that fails outright says little about its relatives."""
    low, high = np.quantile(levels, [0.1, 0.9])
    bulk, scale = np.clip(levels, low, high), (high - low) / 3 + 1e-6
    return bulk + scale * np.arcsinh((levels - bulk) / scale)


def _examples(targets: list[str]) -> list[str]:
    return [targets[position] for position in spaced(len(targets), MOST_LANGUAGES)]


def _dose(grid: Grid, sizes: Floats, small: float = 0.05) -> Floats:
    """Amounts on a scale of diminishing returns, where the grid's typical amount is 1."""
    seen = grid.amounts.to_numpy()
    typical = np.median(seen[seen > 0]) if seen.any() else 1.0
    return np.log1p(sizes / (small * typical)) / np.log1p(1 / small)


def _offers(grid: Grid, sizes: pd.DataFrame, targets: list[str]) -> Floats:
    """What each mix offers each target, in the order of `OFFERS`."""
    pivots, data = list(sizes.columns), sizes.to_numpy()
    own, other = own_amounts(sizes, targets), 1 - same_language(pivots, targets)
    alike = list(likeness(grid, pivots, targets).values())
    measured = list(measured_likeness(grid, pivots, targets).values())
    shares = np.sqrt(data) / np.maximum(np.sqrt(data).sum(axis=1, keepdims=True), 1e-12)
    offers = [
        *(_dose(grid, own, small) for small in OWN_DOSES),
        *(_dose(grid, data @ (pair**3 * other), 0.2) for pair in alike),
        *(shares @ (pair * other) for pair in alike + measured),
        np.broadcast_to(_dose(grid, data.sum(axis=1))[:, None], own.shape),
        np.broadcast_to(shares @ _standing(grid, pivots)[:, None], own.shape),
    ]
    return np.stack(offers, axis=-1)


def _standing(grid: Grid, pivots: list[str]) -> Floats:
    """How each pivot scores as a target, if it is one: bad targets tend to be bad pivots."""
    levels = grid.link(np.nanmedian(grid.scores, axis=0))
    return pd.Series(levels - np.median(levels), grid.targets).reindex(pivots).fillna(0).to_numpy()


def _sway(offers: Floats, damping: Floats) -> Floats:
    return np.clip(1 - offers[..., :OWN] @ damping, 0.1, 1.0)


def _effects(
    grid: Grid, sizes: pd.DataFrame, targets: list[str], slopes: Floats, damping: Floats
) -> tuple[Floats, Floats]:
    """What the mix adds to each score, and the factor on the level and the remainder."""
    gains, sways = [], []
    for start in range(0, len(sizes), MOST_RUNS):
        offers = _offers(grid, sizes.iloc[start : start + MOST_RUNS], targets)
        sways.append(_sway(offers, damping))
        gains.append(
            offers[..., :OWN] @ slopes[:OWN] + sways[-1] * (offers[..., OWN:] @ slopes[OWN:])
        )
    return np.concatenate(gains), np.concatenate(sways)


def _regress(offers: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Slopes and damping by alternating ridge regressions, with a free level per target."""
    known = ~np.isnan(values)
    values, own = np.nan_to_num(values), offers[..., :OWN]
    damping: Floats = np.zeros(OWN)
    for turn in range(4):
        sway = _sway(offers, damping) * known
        design = np.concatenate([own * known[..., None], offers[..., OWN:] * sway[..., None]], -1)
        norm = np.maximum((sway**2).sum(axis=0), 1e-9)
        design_levels = np.einsum("rt,rtk->tk", sway, design) / norm[:, None]
        value_levels = (sway * values).sum(axis=0) / norm
        within = (design - sway[..., None] * design_levels)[known]
        slopes = _ridge(within, (values - sway * value_levels)[known])
        if turn == 3:
            break
        plain = value_levels - design_levels @ slopes + offers[..., OWN:] @ slopes[OWN:]
        both = np.concatenate([own, -own * (plain - plain[known].mean())[..., None]], -1)
        damping = _ridge(both[known], (values - plain)[known])[OWN:]
    return slopes, damping


def _ridge(design: Floats, values: Floats) -> Floats:
    gram = design.T @ design
    penalty = RIDGE * np.diag(gram) + 0.05
    return np.linalg.solve(gram + np.diag(penalty), design.T @ values)
