"""Choosing a pivot on xpos for a language that is held out, as target and as pivot (15 folds).

NDCG@3 gives the ten best pivots the relevances 10 to 1, with exponential gains. Regret is in
points below the best of the fold's pivots. English as a target is left out.
"""

import numpy as np
import pandas as pd
from sklearn.metrics import ndcg_score

from perfpred.features.facts import syntax_distance
from perfpred.predictors import train
from perfpred.protocols import split
from perfpred.scores import read_scores

ENGLISH = "eng_Latn"
PREDICTORS = {"auto": "auto", "paper": "paper", "best on average": "additive"}


def outcomes(table, fold):
    seen, held = table.take(fold.train(len(table))), table.frame.iloc[fold.test]
    english = held[held["mix"] == ENGLISH].set_index("target")["score"]
    held = held[held["mix"].isin(seen.mixes) & (held["target"] != ENGLISH)].reset_index(drop=True)
    for way, predictor in PREDICTORS.items():
        trained = train(seen, predictor=predictor)
        held[way] = trained.predict_cells(held, coverage=None)["predicted"]
    for target, rows in held.groupby("target"):
        distances = syntax_distance([target], list(rows["mix"]))[0]
        rows = rows.assign(
            **{"nearest in syntax": -np.nan_to_num(distances, nan=np.inf).clip(0, 9)}
        )
        lost = 100 * (rows["score"].max() - rows["score"])
        gains = 2 ** (11 - rows["score"].rank(ascending=False)).clip(lower=0) - 1
        for way in [*PREDICTORS, "nearest in syntax"]:
            yield (
                way,
                ndcg_score([gains], [rows[way]], k=3),
                lost[rows[way] == rows[way].max()].mean(),
            )
        yield "English", np.nan, 100 * (rows["score"].max() - english[target])
        yield "random", ndcg_score([gains], [0 * gains], k=3), lost.mean()


def measure():
    table = read_scores("xpos")
    rows = [row for fold in split(table, "e2:15").folds for row in outcomes(table, fold)]
    found = pd.DataFrame(rows, columns=["choice", "NDCG@3", "regret"])
    yield found.groupby("choice", sort=False).mean().reset_index()
