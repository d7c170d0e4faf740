"""Predict a model's task from the models that score like it in all that it has run."""

import numpy as np

from perfpred.predictors.auto.cokriging import VARIANTS, Guide, Term, cokrige
from perfpred.predictors.auto.component import Block, Component, Estimates, Kind, TrainingData
from perfpred.predictors.auto.link import Link
from perfpred.predictors.basis import partly_run
from perfpred.scores.matrix import Floats, Positions, ScoreMatrix, Tasks

MOST_DONORS, MOST_GUIDES = 150, 12
"""How many of the task's models lend their scores, and how many tasks tell which are alike."""

FEWEST_SHARED = 2
"""How many donors a task needs to show anything about this one."""


class LikeModels(Component):
    """A process over the donors, fitted to just those cells that the asked model has.

    Its deviation therefore grows where they say little, be they a whole task or a single score.
    """

    name = "like models"
    kinds = (Kind.NEW_TASK, Kind.PARTLY_RUN, Kind.BEGUN_TASK)
    dense = True

    @classmethod
    def serves(cls, kind: Kind, matrix: ScoreMatrix) -> bool:
        guided = matrix.tasks is not None or kind is Kind.BEGUN_TASK
        return kind is Kind.NEW_TASK or (super().serves(kind, matrix) and guided)

    def predict(self, data: TrainingData, block: Block) -> Estimates:
        matrix, donors = data.matrix, _donors(data.matrix, block.rows)
        scores = matrix.filled(donors, np.arange(len(matrix.targets)))

        std: Floats = np.empty((len(block.rows), len(block.columns)))
        means = {name: np.empty_like(std) for name in VARIANTS}
        for cells, places in _by_known_cells(matrix, block, donors).items():
            runs = [*matrix.runs[donors], *(block.names[place] for place in places)]
            guides = [_guide(matrix, other, runs, len(donors), list(at)) for other, at in cells]
            nothing = Term.linear(np.zeros((len(runs), 1)), len(donors), 1)
            found = cokrige(scores, data.link, guides, [] if guides else [nothing], data.hyper)
            assert found.std is not None
            std[places] = found.std[:, block.columns]
            for name, mean in found.means.items():
                means[name][places] = mean[:, block.columns]
        return Estimates(means, std)


Cells = tuple[tuple[ScoreMatrix, tuple[int, ...]], ...]
"""Some matrices, each with some of its columns."""


def _donors(matrix: ScoreMatrix, asked: Positions) -> Positions:
    """The rows with the most scores, but not the asked or the partly run if there are others."""
    counts = matrix.counts[0]
    for barred in (np.isin(np.arange(len(counts)), asked), partly_run(matrix)):
        counts = counts * ~barred if counts[~barred].any() else counts
    return np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_DONORS)]


def _by_known_cells(matrix: ScoreMatrix, block: Block, donors: Positions) -> dict[Cells, list[int]]:
    """The places of the runs that have the same cells, in the tasks that tell most of this one."""
    matrices, rows = [matrix], [block.rows]
    if matrix.tasks:
        has = matrix.tasks.offsets.reindex(block.names).notna().to_numpy()
        likeness = _likeness(matrix, matrix.tasks, donors) * has
        best = np.argsort(-likeness, axis=1, kind="stable")[:, :MOST_GUIDES]
        chosen = (likeness > 0) & (likeness >= np.take_along_axis(likeness, best[:, -1:], 1))
        for number in np.unique(best):
            matrices.append(matrix.tasks.matrices[number])
            rows.append(np.where(chosen[:, number], matrices[-1].runs.get_indexer(block.names), -1))
    groups = dict[Cells, list[int]]()
    for place, own in enumerate(np.transpose(rows)):
        run = [(m, row) for m, row in zip(matrices, own, strict=True) if row >= 0]
        cells = tuple((m, tuple(np.flatnonzero(m.known[row]).tolist())) for m, row in run)
        groups.setdefault(cells, []).append(place)
    return groups


def _likeness(matrix: ScoreMatrix, tasks: Tasks, donors: Positions) -> Floats:
    """Per task, how closely and how many of the donors' offsets go with those here, either way."""
    theirs = tasks.offsets.reindex(matrix.runs[donors]).to_numpy()
    shared, ours, theirs = ~np.isnan(theirs), matrix.effects[0][donors], np.nan_to_num(theirs)
    squared = (ours @ theirs) ** 2 / ((ours**2 @ shared) * (theirs**2).sum(axis=0) + 1e-18)
    other = np.array([each.task != matrix.task for each in tasks.matrices])
    return shared.sum(axis=0) * squared * (other & (shared.sum(axis=0) >= FEWEST_SHARED))


def _guide(
    matrix: ScoreMatrix, other: ScoreMatrix, runs: list[str], donors: int, columns: list[int]
) -> Guide:
    """These columns of a matrix. A donor that never ran it has the mean of those that did."""
    rows = other.runs.get_indexer(runs)
    scores, has = other.filled(rows, np.array(columns)), rows >= 0
    scores[~has] = scores[:donors][has[:donors]].mean(axis=0)
    return Guide(scores, other.targets[columns].get_indexer(matrix.targets), Link(other))
