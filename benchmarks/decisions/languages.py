"""Error, in points, on the other languages after evaluating k chosen or k random ones.

A new run is a held-out model of Belebele, or a held-out pivot of xpos (five folds). For new
languages, half of xpos's targets are held out, in five draws, and k of them are given back. Each
fold has three random choices. `random needs` is how many random languages give the chosen error.
"""

import numpy as np
import pandas as pd

from perfpred.planning import next_languages
from perfpred.predictors import train
from perfpred.scores import read_scores

CHOSEN, RANDOM = (2, 4, 8, 16), (2, 4, 8, 16, 32)
FOLDS, DRAWS = 5, 3


def distinct_models(table):
    """Belebele lists one model's scores twice, which would make one of them easy."""
    grid = table.frame.pivot(index="model", columns="target", values="score")
    return table.take(table.frame["model"].isin(grid.drop_duplicates().index).to_numpy())


def errors(table, held, rng, *, new_model):
    frame = table.frame
    targets = sorted(frame["target"][held].unique())
    trained = train(table.take(~held))

    def error(known):
        hidden = held & ~frame["target"].isin(known).to_numpy()
        found = train(table.take(~hidden)).predict_cells(frame[hidden], coverage=None)
        return 100 * np.abs(found["predicted"].to_numpy() - frame["score"][hidden]).mean()

    for k in CHOSEN:
        found = next_languages(trained, targets, k=k, candidates=targets, new_model=new_model)
        yield k, "chosen", error(found.languages)
    for _ in range(DRAWS):
        order = rng.permutation(targets)
        yield from ((k, "random", error(order[:k])) for k in RANDOM)


def compare(case, table, column):
    rng, rows = np.random.default_rng(0), []
    units = table.frame[column].unique()
    if column == "target":
        hands = [rng.permutation(units)[::2] for _ in range(FOLDS)]
    else:
        hands = np.array_split(rng.permutation(units), FOLDS)
    for hand in hands:
        held = table.frame[column].isin(hand).to_numpy()
        rows += errors(table, held, rng, new_model=column != "target")
    means = pd.DataFrame(rows, columns=["k", "way", "error"]).pivot_table("error", "k", "way")
    random = means["random"].cummin()[::-1]
    needs = np.exp(np.interp(means["chosen"], random, np.log(random.index), np.nan, np.nan))
    return means.reset_index().assign(**{"random needs": needs}, case=case)


def measure():
    xpos = read_scores("xpos")
    yield compare("Belebele, new model", distinct_models(read_scores("emma/belebele")), "model")
    yield compare("xpos, new run", xpos, "mix")
    yield compare("xpos, new languages", xpos, "target")
