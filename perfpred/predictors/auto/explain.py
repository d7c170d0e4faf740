"""Look inside a fitted `auto`: what drives a prediction, and which errors move together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from perfpred.predictors.auto.component import Block
from perfpred.predictors.auto.components.completion import Completion
from perfpred.predictors.auto.components.transfer import Transfer
from perfpred.predictors.auto.covariates import COVARIATES, covariates
from perfpred.predictors.auto.data import GROUPS, TrainingData
from perfpred.predictors.auto.gaussian import spaced
from perfpred.predictors.auto.languages import KERNELS
from perfpred.predictors.auto.link import Link
from perfpred.scores.matrix import Floats, ScoreMatrix

COMBINED = dict.fromkeys(["served", "curve", "joint"], "several signals together")

MOST_RUNS = 200
"""Enough to show how much a covariate varies."""

FEW_RUNS = 5
"""Up to this many runs, a new one may differ from them in as many ways again as they do."""

JITTER = 1e-10
"""The variance of what was measured, which keeps a covariance invertible."""

SHARED_FACTORS = 3
"""What so many factors leave of a cell is counted again as noise, since few models overfit."""

USUAL_STD, OWN_SHARE = 0.1, 0.3
"""How far models differ where a table cannot tell, and the share of that which is per language."""


def importances(data: TrainingData) -> pd.DataFrame:
    """How much the fitted scores vary through each `feature`, with the `group` that it is in."""
    transfer, matrix = data.fitted(Transfer), data.dense.matrix
    process, space = transfer.levels_process, transfer.spaces(data, [])[0]
    linear = space.signals * (space.signals.T @ process.alpha[:, 0])
    terms = np.r_[linear.T, space.kernels @ process.alpha[:, 0]]
    sizes = matrix.amounts.iloc[spaced(len(matrix.runs), MOST_RUNS)]
    varied = covariates(data.dense, sizes, list(matrix.targets)).std(axis=0).mean(axis=0)
    parts = {
        "level": (space.names + KERNELS, np.exp(process.theta[:-1]) * terms.std(axis=1)),
        "mix": (COVARIATES, np.abs(transfer.effects.slopes) * varied),
    }
    records = [
        (f"{part}: {name}", (GROUPS | COMBINED).get(name, name), share)
        for part, (names, shares) in parts.items()
        for name, share in zip((n.rstrip("0123456789 ") for n in names), shares, strict=True)
    ]
    return pd.DataFrame(records, columns=["feature", "group", "importance"])


def level_weights(data: TrainingData, target: str) -> pd.DataFrame:
    """Each known language's `level` and its `weight` in the level of `target`."""
    process, matrix = data.fitted(Transfer).levels_process, data.dense.matrix
    known, asked = Transfer.spaces(data, [target])
    weights = (asked.covariance(process.theta[:-1]) @ process.precision)[0]
    levels = np.nanmean(matrix.scores, axis=0)[matrix.targets.get_indexer(known.keys)]
    return pd.DataFrame({"target": known.keys, "level": levels, "weight": weights})


def level_covariance(data: TrainingData, keys: list[str]) -> Floats:
    """The covariance of the errors in these languages' mean scores; nil for a measured one."""
    transfer, dense = data.fitted(Transfer), data.dense
    new = np.flatnonzero(dense.matrix.targets.get_indexer(keys) < 0)
    covariance = np.eye(len(keys)) * JITTER
    if len(new):
        asked = [keys[position] for position in new]
        linked = transfer.levels_process.covariance(transfer.spaces(data, asked)[1])
        block = Block.of(dense.matrix, asked).moved(dense.matrix, data.matrix)
        std = np.sqrt(np.diag(linked))
        slope = dense.link.std(transfer.linked(data, block)[0], std).mean(axis=0) / std
        covariance[np.ix_(new, new)] += linked * np.outer(slope, slope)
    return covariance


def run_covariance(data: TrainingData, keys: list[str]) -> Floats:
    """How a new run's scores on these languages vary together, noise included."""
    matrix, filled = data.matrix, data.fitted(Completion).filled
    block = Block.of(matrix, keys)
    scores = block.pick(np.where(matrix.known, matrix.scores, filled))
    noise = np.nanmean((matrix.scores - filled) ** 2, axis=0)[block.columns]
    if (new := block.columns < 0).any():
        mean, std = data.fitted(Transfer).linked(data, block)
        scores = np.where(new, data.link.inverse(mean), scores)
        noise = np.where(new, data.link.std(mean, std).mean(axis=0) ** 2, noise)
    centred = scores - scores.mean(axis=0)
    unseen = np.var(centred - centred.mean(axis=1, keepdims=True))
    unseen *= min(1, (FEW_RUNS / len(centred)) ** 2)
    return centred.T @ centred / len(centred) + np.diag(noise + unseen + JITTER)


def cell_covariance(
    matrices: Sequence[ScoreMatrix], cells: pd.DataFrame, *, without: str | None = None
) -> tuple[Floats, Floats]:
    """How a new model's scores in these cells vary together, as those of all but `without` do,
    and each one's noise, which no other task can tell.

    Scores with no bound are taken relative to their mean. A task's few models are joined by one
    more, which departs from them by `USUAL_STD`, mostly in the same way in all languages.
    """
    models = pd.Index(sorted(set().union(*(m.runs for m in matrices)) - {without}))
    loadings, within = np.zeros((len(models), len(cells))), np.zeros((len(cells), len(cells)))
    places = cells.groupby("task").indices
    for matrix in (m for m in matrices if m.task in places):
        some, rows = places[matrix.task], np.flatnonzero(matrix.runs != without)
        noise, count = np.zeros(len(some)), len(rows)
        if count > 1:
            scores = matrix.filled(rows, matrix.targets.get_indexer(cells["target"].iloc[some]))
            scores = scores / Link(matrix).magnitude(np.full(1, scores.mean()))
            centred = (scores - scores.mean(axis=0)) / np.sqrt(count - 1)
            loadings[np.ix_(models.get_indexer(matrix.runs[rows]), some)] = centred
            _, singular, right = np.linalg.svd(centred, full_matrices=False)
            shared = min(SHARED_FACTORS, len(singular) // 3)
            noise = singular[shared:] ** 2 @ right[shared:] ** 2
        usual = USUAL_STD**2 / max(count, 1) ** 2 * (1 + OWN_SHARE * (np.eye(len(some)) - 1))
        within[np.ix_(some, some)] = usual + np.diag(noise + JITTER)
    return loadings.T @ loadings + within, np.diag(within)
