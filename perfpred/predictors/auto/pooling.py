"""Hand a new language over to the prior, as far as the table cannot speak for it (equation 17).

Held-out errors show how far to trust the blend only among languages like the table's own. So the
prior, with intervals from the whole library, answers for a language that is smaller than those, in
another script, or unlike them outside pre-training. The table takes over as it comes to have many
languages around the asked one.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from perfpred.features import Profile
from perfpred.features.similarity import same_script
from perfpred.logistic import expit
from perfpred.predictors.auto import typical
from perfpred.predictors.auto.component import Block
from perfpred.predictors.auto.data import GROUPS, TrainingData
from perfpred.predictors.auto.gaussian import one_thread
from perfpred.predictors.auto.guidance import Guided, Run
from perfpred.predictors.basis import Kind, begun, partly_run
from perfpred.predictors.intervals import ENOUGH, FEWEST
from perfpred.prior import Prior
from perfpred.scores.matrix import Floats, Mask, ScoreMatrix, without_variety

OFFSET, WIDTH = 0.1, 0.08
"""A known language supports an asked one whose level is above its own less this, give or take."""

FEWEST_SCORES = 3
"""A run with fewer is taken as the table's typical one, moved by its own offset."""


def shares(data: TrainingData, keys: Sequence[str]) -> Floats:
    """The share of the answer for each language that is handed over, from 0 to 1."""
    hyper, known = data.hyper, data.dense.matrix.table.targets
    if data.prior is None or len(known) < ENOUGH:
        return np.full(len(keys), float(data.prior is not None))
    place, distinct = pd.factorize(np.array(keys, object))
    support = np.minimum(
        _support(data, data.prior, known, list(distinct)) / hyper.enough_support, 1
    )
    size = min((len(known) - ENOUGH) / (hyper.enough_languages - ENOUGH), 1)
    # A score in another task is worth more than any number of other languages.
    elsewhere = np.isin(without_variety(distinct), data.related.index)
    return 1 - (support * np.maximum(size, elsewhere))[place]


def _support(data: TrainingData, prior: Prior, known: list[str], asked: list[str]) -> Floats:
    """For each asked language, how many known ones are like it in the way that fewest are."""
    ours, theirs = data.profile.describe(asked), data.profile.describe(known)
    above = prior.levels.at(asked)[:, :1] - prior.levels.at(known)[:, 0]
    as_small = expit((above + OFFSET) / WIDTH).sum(axis=1)
    if data.profile.lists_pretraining:
        less_read = ours[["data_size"]].to_numpy() >= theirs["data_size"].to_numpy()
        outside = (theirs["pretrained"] == 0).sum()
        as_small = np.where(
            ours["pretrained"],
            np.maximum(as_small, less_read.sum(1)),
            np.minimum(as_small, outside),
        )
    written = same_script(asked, known).sum(axis=1) + data.hyper.other_scripts * len(known)
    return np.minimum(as_small, written)


def cell_shares(data: TrainingData, kind: Kind, cells: pd.DataFrame, cases: int) -> Floats:
    """`shares` for cells of one kind, of which the table could hold out this many `cases`.

    A begun task is handed over where few models have finished it, and in any new language.
    """
    if data.prior is None:
        return np.zeros(len(cells))
    if kind is Kind.BEGUN_TASK:
        return np.full(len(cells), np.clip((ENOUGH - cases) / (ENOUGH - FEWEST), 0, 1))
    of_begun = np.r_[begun(data.matrix), False][data.matrix.locate(cells)[0]]
    return np.maximum(shares(data, cells["target"].tolist()), of_begun)


def quantiles(
    data: TrainingData, cells: pd.DataFrame, share: Floats, own: Floats, levels: Floats
) -> Floats:
    """The mean of the blend's `own` quantiles at these levels and the prior's, with its `share`."""
    pooled = own.copy()
    if (some := share > 0).any():
        theirs = _prior_quantiles(data, cells[some], levels)
        pooled[some] += share[some, None] * (theirs - own[some])
    return pooled


def guided(data: TrainingData, cells: pd.DataFrame) -> Mask:
    """For which cells the prior hears other runs: the model's other tasks, or other models."""
    rows, heard = data.matrix.locate(cells)[0], np.zeros(len(cells), bool)
    for row in np.unique(rows[_alone(data.matrix)[rows]]):
        heard[rows == row] = _of_run(data, row).has_guides
    return heard


@one_thread()
def covariance(data: TrainingData, keys: list[str], own: Floats) -> Floats:
    """That of these languages' mean scores, where `own` is the table's."""
    share = shares(data, keys) * (data.matrix.targets.get_indexer(keys) < 0)
    if not share.any():
        return own
    theirs = typical.typical_run(data).covariance(keys, typical.typical_mix(data, keys))
    root, rest = np.sqrt([share, 1 - share])
    return np.outer(root, root) * theirs + np.outer(rest, rest) * own


def weights(data: TrainingData, key: str, own: pd.DataFrame) -> pd.DataFrame:
    """The table's `own` weights of its languages, pooled with the prior's, heaviest first."""
    pooled, share = own["weight"], shares(data, [key])[0]
    if share:
        theirs = typical.typical_run(data).weights(key, typical.typical_mix(data, [key]))
        pooled = (1 - share) * pooled + share * own["target"].map(theirs).fillna(0)
    found = own.assign(weight=pooled, prior=share)
    return found.sort_values("weight", ascending=False, key=np.abs, ignore_index=True)


@one_thread()
def _prior_quantiles(data: TrainingData, cells: pd.DataFrame, levels: Floats) -> Floats:
    """From a run's own scores where it has some, since weak and strong runs fall differently."""
    matrix, found = data.matrix, np.empty((len(cells), len(levels)))
    block, run, target = Block.around(matrix, cells)
    alone = _alone(matrix)[block.rows]
    for place, some in pd.Series(run).groupby(run).indices.items():
        if alone[place]:
            keys = [block.targets[column] for column in target[some]]
            found[some] = _of_run(data, block.rows[place]).quantiles(keys, levels)
    if (rest := ~alone[run]).any():
        found[rest] = typical.quantiles(data, block, (run[rest], target[rest]), levels.tolist())
    return found


def _alone(matrix: ScoreMatrix) -> Mask:
    """Which runs the prior is given one by one; the last stands for a run with no score."""
    enough = (matrix.counts[0] >= FEWEST_SCORES) | begun(matrix)
    # Mixes differ little but through their data, whose effect the table knows best.
    return np.r_[enough & (not matrix.sized) | (len(enough) == 1), False]


@lru_cache(maxsize=typical.MOST_CACHED)
def _of_run(data: TrainingData, row: int) -> Guided:
    """Its guides are the model's other tasks and, if it has only begun, models that finished."""
    assert data.prior is not None
    matrix, name = data.matrix, data.matrix.runs[row]
    guides = [(other, other.runs.get_loc(name)) for other in matrix.others if name in other.runs]
    if begun(matrix)[row]:
        guides += [(matrix, other) for other in np.flatnonzero(~partly_run(matrix))[:ENOUGH]]
    if GROUPS["related"] in data.without:
        guides = []
    run, *others = (Run(data.prior, _profile(data, *at), *at) for at in [(matrix, row), *guides])
    return Guided(run, others)


def _profile(data: TrainingData, matrix: ScoreMatrix, row: int) -> Profile:
    return data.profile_of(matrix.runs[row]) if matrix.run_column == "model" else data.profile
