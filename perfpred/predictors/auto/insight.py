"""Look inside a fitted `auto`: what drives a prediction, and which errors move together."""

import numpy as np
import pandas as pd

from perfpred.predictors.auto.grid import GROUPS, Block
from perfpred.predictors.auto.parts import Parts
from perfpred.predictors.sheets import Floats

COMBINED = dict.fromkeys(["served", "curve", "joint"], "several signals together")


def variation(parts: Parts) -> pd.DataFrame:
    """How much the fitted scores vary through each `feature`, with the `group` that it is in."""
    transfer, grid = parts.transfer, parts.solid[0]
    level = transfer.level_process.shares(transfer.spaces(grid, [])[0])
    level.index = level.index.str.split().str[0]
    records = [
        (f"{part}: {name}", (GROUPS | COMBINED).get(name, name), share)
        for part, shares in (("level", level), ("mix", transfer.offer_shares(grid)))
        for name, share in shares.items()
    ]
    return pd.DataFrame(records, columns=["feature", "group", "importance"])


def drivers(parts: Parts, target: str) -> pd.DataFrame:
    """Each known language's `level` and its `weight` in the level of `target`, heaviest first."""
    transfer, grid = parts.transfer, parts.solid[0]
    known, asked = transfer.spaces(grid, [target])
    process = transfer.level_process
    weights = (asked.covariance(process.weights) @ process.inverse)[0]
    levels = pd.Series(np.nanmean(grid.scores, axis=0), grid.targets)[known.keys]
    found = pd.DataFrame({"target": known.keys, "level": levels.to_numpy(), "weight": weights})
    return found.sort_values("weight", ascending=False, key=np.abs, ignore_index=True)


def level_covariance(parts: Parts, keys: list[str]) -> Floats:
    """The covariance of the errors in these languages' mean scores; nil for a measured one."""
    transfer, grid = parts.transfer, parts.solid[0]
    new = np.flatnonzero([key not in grid.targets for key in keys])
    covariance = np.eye(len(keys)) * 1e-10
    if len(new):
        asked = [keys[position] for position in new]
        joint = transfer.level_process.joint(transfer.spaces(grid, asked)[1])
        block = Block(grid.mixes, np.arange(len(grid.mixes)), asked, np.full(len(new), -1))
        deviation = np.sqrt(np.diag(joint))
        stretch = grid.spread(transfer.predict(grid, block)[0], deviation).mean(axis=0) / deviation
        covariance[np.ix_(new, new)] += joint * np.outer(stretch, stretch)
    return covariance


def run_covariance(parts: Parts, keys: list[str]) -> Floats:
    """How a new run's scores on these languages vary together, noise included."""
    grid = parts.grid
    columns = pd.Index(grid.targets).get_indexer(keys)
    block = Block(grid.mixes, np.arange(len(grid.mixes)), keys, columns)
    filled = parts.completed.mean(axis=0)
    scores = block.pick(np.where(grid.known, grid.scores, filled))
    noise = np.nanmean((grid.scores - filled) ** 2, axis=0)[columns]
    if (columns < 0).any():
        means, deviations = parts.transferred(block)
        scores = np.where(columns < 0, grid.unlink(means), scores)
        noise = np.where(columns < 0, grid.spread(means, deviations).mean(axis=0) ** 2, noise)
    apart = scores - scores.mean(axis=0)
    # A few runs cannot show every way in which a new one may differ from them.
    unseen = np.var(apart - apart.mean(axis=1, keepdims=True)) * min(1, (5 / len(apart)) ** 2)
    return apart.T @ apart / len(apart) + np.diag(noise + unseen + 1e-10)
