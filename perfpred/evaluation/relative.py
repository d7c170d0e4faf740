"""The paper's relative evaluation (section 6): how often two cells are put in the right order.

Case 1 compares two mixes on one target, and Case 2 two targets under one mix. Pairs whose measured
scores tie are left out. A predicted tie earns half a point, as a coin would.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from perfpred.scores import RUN
from perfpred.scores.mixes import split_mix

PARTNERS = 10
"""Each cell meets this many random others, which keeps the work linear in the cells."""


def relative_accuracy(rows: pd.DataFrame, *, signs: Mapping[str, int]) -> dict[str, float]:
    """Both cases for one predictor and protocol, each beside the paper's baseline.

    `signs` has the way in which more data should move each task's scores. If a task has none,
    neither has the first case a baseline.
    """
    rows = rows[rows["scored"] | ~rows["held_out"]]
    totals = {mix: sum(split_mix(mix).values()) for mix in rows["mix"].unique()}
    direction = rows["task"].map(signs).astype(float)
    rows = rows.assign(total=direction * rows["mix"].map(totals).astype(float))
    cases = {
        "case1": (rows[rows["scored"]], ["model", "task", "target"], "total"),
        "case2": (rows, RUN, "language_mean"),
    }
    found = {}
    for case, (cells, shared, baseline) in cases.items():
        first, second = _pairs(cells, ["fold", *shared])
        found[case] = _accuracy(first, second, "predicted")
        found[f"{case}_baseline"] = _accuracy(first, second, baseline)
    return found


def _pairs(cells: pd.DataFrame, shared: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    groups = cells.groupby(shared).ngroup().to_numpy()
    order = np.lexsort((np.random.default_rng(0).random(len(cells)), groups))
    first = np.concatenate([order[:-step] for step in range(1, PARTNERS + 1)])
    second = np.concatenate([order[step:] for step in range(1, PARTNERS + 1)])
    scored, score = cells["scored"].to_numpy(), cells["score"].to_numpy()
    kept = (groups[first] == groups[second]) & (scored[first] | scored[second])
    kept &= score[first] != score[second]
    numbers = cells.reindex(columns=["score", "predicted", "total", "language_mean"])
    return numbers.iloc[first[kept]], numbers.iloc[second[kept]]


def _accuracy(first: pd.DataFrame, second: pd.DataFrame, column: str) -> float:
    if first.empty:
        return np.nan
    truth, guess = (np.sign(first[c].to_numpy() - second[c].to_numpy()) for c in ("score", column))
    return float((1 + np.mean(truth * guess)) / 2)
