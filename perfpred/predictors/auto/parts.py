"""Which parts answer which kind of query, each fitted on first use."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from perfpred.features.matrix import amounts
from perfpred.predictors.auto.completion import NOISES, Factors, complete, complete_scores
from perfpred.predictors.auto.grid import GROUPS, Block, Grid
from perfpred.predictors.auto.mixes import MixResponse
from perfpred.predictors.auto.neighbours import from_neighbours
from perfpred.predictors.auto.transfer import Transfer
from perfpred.predictors.basis import Kind, thin
from perfpred.predictors.sheets import Floats, Positions, additive_effects
from perfpred.scores.mixes import join_mix

BLOCK = 2000
"""How many runs are answered at a time."""

FROM_TEXT = {GROUPS[name] for name in ("fertility", "alignment", "probe")}


class Opinions(NamedTuple):
    """Several estimates of a block, the last a plain baseline, and the parts' own doubt."""

    estimates: Floats
    doubt: Floats


class Parts:
    """The parts of `auto` for one grid."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid

    @cached_property
    def solid(self) -> tuple[Grid, Positions, Positions]:
        """The grid without the targets that have too few scores to tell their level."""
        return self.grid.keep(~thin(self.grid.known.sum(axis=0)))

    @cached_property
    def transfer(self) -> Transfer:
        return Transfer.fit(self.solid[0])

    @cached_property
    def blind(self) -> "Parts":
        """The parts that use nothing measured on a language's text."""
        return Parts(replace(self.grid, without=self.grid.without | FROM_TEXT))

    @cached_property
    def response(self) -> MixResponse:
        return MixResponse.fit(self.grid)

    @cached_property
    def completed(self) -> Floats:
        """Estimates of every cell of the grid."""
        grid = self.grid
        if not grid.sized:
            return complete_scores(grid)
        # What the mix does not explain is mostly the luck of a run, which its targets share.
        expected = self.response.left_out
        misfit = grid.scores - expected
        scale = np.nanmean(np.abs(misfit), axis=0) + 1e-6
        luck = complete(np.clip(misfit / scale, -4, 4), NOISES[-1])[0]
        plain = complete_scores(grid).mean(axis=0)
        return np.stack([expected + scale * (luck - luck.mean(axis=0)), expected, plain])

    @cached_property
    def effects(self) -> tuple[Floats, Floats]:
        """Additive offsets and levels, each ending in that of an unseen run or target."""
        offsets, levels = additive_effects(self.grid.scores, shrinkage=0.1)
        return np.r_[offsets, 0], np.r_[levels, np.median(levels)]

    def ask(
        self,
        kind: Kind,
        cells: pd.DataFrame,
        rows: Positions,
        columns: Positions,
        *,
        doubt: bool = True,
    ) -> Opinions:
        """The parts' opinions of cells at these places, taken from blocks of runs by targets."""
        mix, mixes = pd.factorize(cells["mix"])
        target, targets = pd.factorize(cells["target"])
        _, first, run = np.unique(
            (rows + 1) * len(mixes) + mix, return_index=True, return_inverse=True
        )
        block_columns = columns[np.unique(target, return_index=True)[1]]
        order, estimates, doubts = [], [], []
        for start in range(0, len(first), BLOCK):
            some = first[start : start + BLOCK]
            block = Block(list(mixes[mix[some]]), rows[some], list(targets), block_columns)
            found = self._opinions(kind, block, doubt=doubt)
            order.append(inside := np.flatnonzero(run // BLOCK == start // BLOCK))
            estimates.append(found.estimates[:, run[inside] - start, target[inside]])
            doubts.append(found.doubt[run[inside] - start, target[inside]])
        back = np.argsort(np.concatenate(order))
        return Opinions(np.concatenate(estimates, axis=1)[:, back], np.concatenate(doubts)[back])

    def _opinions(self, kind: Kind, block: Block, *, doubt: bool) -> Opinions:
        """What the parts that serve this kind make of a block."""
        if kind is Kind.TEXTLESS:
            return self.blind._opinions(Kind.NEW_LANGUAGE, block, doubt=doubt)
        offsets, levels = self.effects
        baseline = offsets[block.rows, None] + levels[block.columns]
        if kind in (Kind.MISSING_CELL, Kind.PARTLY_RUN):
            estimates = [block.pick(estimate) for estimate in self.completed]
            if kind is Kind.PARTLY_RUN:
                estimates += self._from_neighbours(block)
            found = Opinions(np.stack(estimates), self.grid.magnitude(estimates[0]))
        elif kind is Kind.FEW_SCORES:
            found = self._few_scores(block)
        elif kind in (Kind.NEW_MIX, Kind.NEW_PIVOT) and self.grid.sized:
            found = self._new_mixes(block, doubt=doubt)
        else:
            means, deviations = self.transferred(block)
            found = Opinions(self.grid.unlink(means)[None], self.grid.spread(means, deviations))
        return Opinions(np.concatenate([found.estimates, [baseline]]), found.doubt + 1e-6)

    def transferred(self, block: Block) -> tuple[Floats, Floats]:
        """`Transfer.predict` for a block of the whole grid."""
        solid, rows, columns = self.solid
        moved = replace(
            block, rows=np.r_[rows, -1][block.rows], columns=np.r_[columns, -1][block.columns]
        )
        return self.transfer.predict(solid, moved)

    def _from_neighbours(self, block: Block) -> list[Floats]:
        """An estimate on the linked scale and one on the plain; own data is left to the others."""
        grid, filled = self.grid, self.completed.mean(axis=0)
        donors = np.where(grid.known, grid.scores, filled)
        donors = np.where(grid.own, np.median(donors, axis=0), donors)
        donors = donors[~thin(grid.known.sum(axis=1))]
        linked_donors = grid.link(donors)
        linked, plain = filled[block.rows], filled[block.rows]
        for place, row in enumerate(np.where(grid.own, np.nan, grid.scores)[block.rows]):
            if not np.isnan(row).all():
                linked[place] = grid.unlink(from_neighbours(grid.link(row), linked_donors))
                plain[place] = from_neighbours(row, donors)
        own = block.pick(grid.own)
        return [np.where(own, block.pick(filled), e[:, block.columns]) for e in (linked, plain)]

    def _new_mixes(self, block: Block, *, doubt: bool) -> Opinions:
        grid, sizes = self.grid, amounts(block.mixes)
        means, deviations = self.transferred(block)
        transferred = grid.unlink(means)
        learned = self.response.predict(grid, sizes, block.columns)
        spread = np.ones_like(learned)
        if doubt:
            spread = self.response.spread(grid, sizes, block.columns, learned)
        familiar = sizes.loc[:, sizes.columns.isin(grid.amounts.columns)]
        if familiar.shape[1] < sizes.shape[1]:
            # A new pivot adds what it would by likeness; the response speaks for the rest.
            rest = [join_mix(row) for row in familiar.to_dict("records")] or [""] * len(sizes)
            without = grid.unlink(self.transferred(replace(block, mixes=rest))[0])
            share = (familiar.sum(axis=1) / sizes.sum(axis=1)).fillna(1).to_numpy()[:, None]
            learned = transferred + share * (learned - without)
            unsure = (1 - share) * grid.spread(means, deviations) + np.abs(
                transferred - without
            ) / 2
            spread = np.hypot(share * spread, unsure)
        return Opinions(np.stack([learned, transferred]), spread)

    def _few_scores(self, block: Block) -> Opinions:
        """Predict the language as new, then correct it as the known languages' misfits suggest."""
        grid, (_, rows, _) = self.grid, self.solid
        measured = replace(Block.of(grid), targets=block.targets, columns=block.columns)
        surprises = (grid.link(measured.pick(grid.scores)) - self.transferred(measured)[0]).T
        misfits = self.transfer.misfits()
        misfits = np.c_[
            misfits, misfits.mean(axis=1)
        ]  # The last stands for any run not among them.
        wobble = np.var(misfits - misfits[:, -1:]) + 1e-3 * misfits.var() + 1e-9
        padded = np.c_[surprises, np.full(len(surprises), np.nan)]
        columns = misfits[:, np.r_[rows, -1]]
        means, deviations = self.transferred(block)
        estimates = []
        for share in (0.3, 1.5):
            factors = Factors.fit(columns, np.full(columns.shape[1], share * wobble))
            estimates.append(
                grid.unlink(means + factors.condition(padded, fitted=False).T[block.rows])
            )
        centre = grid.link(estimates[0])
        doubt = grid.spread(centre, np.full_like(deviations, np.sqrt(wobble)))
        measured_run = (block.rows >= 0)[:, None]
        filled = np.where(measured_run, block.pick(self.completed.mean(axis=0)), estimates[0])
        return Opinions(np.stack([*estimates, filled]), doubt)
