"""Regret, in points, of choosing one of SumEval's test mixes under a budget.

Predictors see the training file alone. A choice is made for 100 random sets each of 1, 3 and 10
targets, under the budgets that admit a quarter, half and all of the test mixes.
"""

import numpy as np
import pandas as pd

from perfpred.predictors import train
from perfpred.scores import read_scores
from perfpred.scores.matrix import amounts

TABLES = ["sumeval/udpos-xlmr", "sumeval/wikiann-xlmr"]
SET_SIZES, SETS, BUDGET_QUANTILES = (1, 3, 10), 100, (0.25, 0.5, 1)


def regrets(name):
    test = read_scores(f"{name}/test").frame
    estimates = {
        predictor: train(name, predictor=predictor).predict_cells(test, coverage=None)["predicted"]
        for predictor in ("auto", "paper")
    }
    grids = 100 * test.assign(**estimates).pivot(
        index="mix", columns="target", values=["score", *estimates]
    )
    totals = amounts(list(grids.index)).sum(axis=1).set_axis(grids.index)
    rng = np.random.default_rng(0)
    for size in np.repeat(SET_SIZES, SETS):
        targets = rng.choice(grids["score"].columns, size, replace=False)
        means = pd.DataFrame(
            {key: grids[key][targets].mean(axis=1) for key in grids.columns.levels[0]}
        )
        for budget in totals.quantile(BUDGET_QUANTILES):
            affordable = means.assign(largest=totals)[totals <= budget]
            measured = affordable.pop("score")
            lost = measured.max() - measured
            chosen = {way: lost[mix] for way, mix in affordable.idxmax().items()}
            yield {"table": name, "targets": str(size), **chosen, "random": lost.mean()}


def measure():
    found = pd.DataFrame([row for name in TABLES for row in regrets(name)])
    found = pd.concat([found, found.assign(targets="overall")])
    means = found.groupby(["table", "targets"], sort=False).mean().reset_index()
    yield means.assign(**{"auto / paper": means["auto"] / means["paper"]})
