"""Put queries of one kind to the components inside the training scores, where answers are known."""

import numpy as np

from perfpred.predictors.auto.blend import Blend, Candidates, ask, serving
from perfpred.predictors.auto.data import TrainingData
from perfpred.predictors.auto.gaussian import spaced
from perfpred.predictors.base import HeldOut
from perfpred.predictors.basis import Kind, matching_folds
from perfpred.protocols import Fold

FOLDS, LANGUAGE_FOLDS = 8, 5
"""More folds train on more of the table; those of new languages are fewer as each costs most."""

ENOUGH_CELLS, ENOUGH_CASES = 1500, 40
"""Folds stop once they have held out this many cells, of this many runs or languages."""

MOST_RUNS = 600
"""Folds draw on at most this many runs, which errs towards wider intervals."""


def cross_validate(data: TrainingData, kind: Kind, *, seed: int) -> tuple[Blend, HeldOut]:
    """The blend for this kind, and how it does on the rows that were held out for it."""
    matrix, frame, (rows, columns) = data.matrix, data.matrix.table.frame, data.matrix.places
    cases, used = kind.cases(rows, columns), np.isin(rows, spaced(len(matrix.runs), MOST_RUNS))
    held, found, folds = np.empty(0, np.intp), [], []
    for fold in matching_folds(matrix, kind, LANGUAGE_FOLDS if kind.unseen else FOLDS, seed=seed):
        train, test = fold.train(len(frame)) & used, fold.test[used[fold.test]]
        known = np.isin(rows[test], rows[train]), np.isin(columns[test], columns[train])
        test = test[kind.allows(*known)]
        # A language that is new here is often new to the table's other tasks too.
        everywhere = kind.by_language and kind is not Kind.NEW_TO_TASK
        withheld = list(matrix.targets[np.unique(columns[fold.test])]) if everywhere else []
        inner = data.take(train, withheld)
        if len(test) and train.any() and (kind.unseen or inner.matrix.sized == matrix.sized):
            found.append(ask(serving(kind, matrix), inner, frame.iloc[test], with_std=True))
            held = np.r_[held, test]
            folds.append(Fold(test, np.r_[fold.test, fold.withheld]))
        if len(held) >= ENOUGH_CELLS and len(np.unique(cases[held])) >= ENOUGH_CASES:
            break
    if not found:
        return Blend({}, {}), HeldOut([], np.empty(0), np.empty(0))
    means = {name: np.concatenate([fold.means[name] for fold in found]) for name in found[0].means}
    std = np.concatenate([fold.std for fold in found])
    candidates = Candidates(means, found[0].prior, std)
    blend, errors = Blend.fit(data, kind, held, candidates)
    return blend, HeldOut(folds, blend.mean(candidates), errors)
