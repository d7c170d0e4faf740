"""Measure settings by cross-validation inside one table."""

import numpy as np

from perfpred.features import Profile
from perfpred.predictors.paper import Paper
from perfpred.predictors.tuned.difference import weights_of
from perfpred.predictors.tuned.search import Search, Settings
from perfpred.protocols import Fold, split
from perfpred.scores import RUN, ScoreTable
from perfpred.scores.matrix import Floats, has_own_data

FEWEST_RUNS = 10


class Objective:
    """The folds of a sample of at most `rows` scores; `cells` are those held out, in order."""

    def __init__(
        self, table: ScoreTable, profile: Profile, search: Search, *, rows: int, seed: int
    ) -> None:
        self.table = _sample(table, rows, seed)
        self.profile, self.protocol, self.seed = profile, search.protocol, seed
        folds = split(self.table, f"{search.protocol}:{search.folds}", seed=seed).folds
        if search.protocol == "e2":
            own = has_own_data(self.table.frame)
            folds = [Fold(f.test[~own[f.test]], np.r_[f.withheld, f.test]) for f in folds]
        self.folds = [fold for fold in folds if len(fold.test)]
        self.cells = self.table.frame.iloc[[row for fold in self.folds for row in fold.test]]

    def errors(self, settings: Settings, fold: Fold) -> Floats:
        """The absolute error of each cell that the fold holds out."""
        train = self.table.take(fold.train(len(self.table)))
        test = self.table.frame.iloc[fold.test]
        paper = Paper(self.profile, seed=self.seed, **settings).fit(train)
        predicted = paper.predict(test, coverage=None)["predicted"].to_numpy()
        return np.abs(predicted - test["score"].to_numpy())

    def mae(self, errors: Floats) -> float:
        """The protocol's error over the first folds, given their `errors` end to end."""
        return float(weights_of(self.cells.iloc[: len(errors)], self.protocol) @ errors)


def _sample(table: ScoreTable, rows: int, seed: int) -> ScoreTable:
    """Whole runs as far as possible, so that a held-out cell keeps its neighbours."""
    rng = np.random.default_rng(seed)
    run = table.frame.groupby(RUN).ngroup().to_numpy()
    count = run.max() + 1
    chosen = rng.permutation(count)[: max(FEWEST_RUNS, count * rows // len(table))]
    return table.take(np.sort(rng.permutation(np.flatnonzero(np.isin(run, chosen)))[:rows]))
