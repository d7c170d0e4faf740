"""Made-up learning curves, and a predictor that knows them, so that the best plan is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from perfpred.features import load_profile
from perfpred.languages import find_key
from perfpred.predictors import Predictor, TrainedPredictor
from perfpred.predictors.base import Estimate
from perfpred.predictors.basis import Kind
from perfpred.scores import Metric, read_scores
from perfpred.scores.matrix import amounts

PIVOTS = ["en", "de", "sw", "te"]
TRANSFER = {
    "en": [1, 0.3, 0.02, 0.02],
    "de": [0.3, 1, 0.02, 0.02],
    "sw": [0.03, 0.02, 1, 0.05],
    "te": [0.02, 0.03, 0.05, 0.7],
    "yo": [0.05, 0, 0.4, 0],
}


def curves(sizes):
    """The true score of each target of `TRANSFER` for rows of amounts of `PIVOTS`."""
    return 0.3 + 0.1 * np.log1p(np.asarray(sizes) @ np.array(list(TRANSFER.values())).T / 100)


class TrueCurves:
    """A posterior at the truth, with a little doubt about each pivot."""

    def __init__(self, truth, targets, pivots):
        self.truth = truth
        self.columns = pd.Index(map(find_key, TRANSFER)).get_indexer(targets)
        self.places = (np.array(pivots)[:, None] == list(map(find_key, PIVOTS))).astype(float)

    def mean(self, sizes):
        return self.truth(curves(sizes @ self.places))[:, self.columns]

    def draws(self, sizes, count):
        slopes = np.random.default_rng(0).normal(0, 1e-4, (count, len(PIVOTS), 1))
        return self.mean(sizes) + np.log1p(sizes @ self.places / 100) @ slopes

    def noise(self, sizes):
        return np.tile(0.002 * np.eye(len(self.columns)), (len(sizes), 1, 1))


class Oracle(Predictor):
    """Gives measured scores as measured, and `truth` of the curves for the rest."""

    name = "oracle"

    def __init__(self, profile, *, seed=0, truth):
        super().__init__(profile, seed=seed)
        self.truth = truth

    @property
    def params(self):
        return {"truth": self.truth}

    def curves(self, runs, targets, pivots):
        return TrueCurves(self.truth, targets, pivots)

    def _estimate(self, matrix, kind, cells, *, with_std):
        if kind is Kind.MEASURED:
            return Estimate(matrix.scores[matrix.locate(cells)])
        mix, mixes = pd.factorize(cells["mix"])
        target = pd.Index(map(find_key, TRANSFER)).get_indexer(cells["target"])
        sizes = amounts(list(mixes), list(map(find_key, PIVOTS)))
        return Estimate(self.truth(curves(sizes))[mix, target])


def made_up_scores(truth=lambda scores: scores, *, noise=0.002, luck=0.0):
    """Forty mixes with up to 4,000 per pivot; the first is `en:1000`, off by `luck`."""
    rng = np.random.default_rng(0)
    sizes = rng.choice([0, 1, 30, 300, 1000, 4000], (38, 4))
    sizes = np.vstack([[1000, 0, 0, 0], [4000] * 4, sizes[sizes.any(axis=1)]])
    scores = truth(curves(sizes)) + rng.normal(0, noise, (len(sizes), len(TRANSFER)))
    scores[0] += luck
    mixes = [",".join(f"{p}:{n}" for p, n in zip(PIVOTS, row, strict=True) if n) for row in sizes]
    frame = pd.DataFrame(scores, pd.Index(mixes, name="mix"), pd.Index(TRANSFER, name="target"))
    return frame.stack().rename("score").reset_index()


def make_oracle(truth=lambda scores: scores, *, metric=None, **options):
    table = read_scores(made_up_scores(truth, **options))
    table = replace(table, metrics=dict.fromkeys(table.metrics, metric or Metric()))
    return TrainedPredictor(Oracle(load_profile("xlmr"), truth=truth).fit(table))


@pytest.fixture(scope="session")
def oracle():
    return make_oracle()


@pytest.fixture(scope="session")
def oracle_with():
    return make_oracle


@pytest.fixture(scope="session")
def scores_with():
    return made_up_scores


@pytest.fixture(scope="session")
def true_scores():
    """The true scores, by target, of rows of amounts to add to `en:1000`."""
    return lambda added: pd.DataFrame(curves(np.add(added, [1000, 0, 0, 0])), columns=[*TRANSFER])
