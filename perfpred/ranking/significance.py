"""Tests of whether models differ. They see measured scores only."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from perfpred.ranking.blocks import Array, BlockDesign, Weigh, rank_rows


@dataclass(frozen=True)
class Friedman:
    """Friedman's test that all models are alike, on this many units."""

    statistic: float
    p_value: float
    units: int


def friedman(design: BlockDesign, weigh: Weigh) -> Friedman | None:
    """The test on what every model was run on. It needs three models and two units."""
    design = design.take(~np.isnan(design.measured).any(axis=1))
    if len(design.models) < 3 or not len(design):
        return None
    ranks = (design.pooling(weigh) @ rank_rows(design.measured, design.order, "average")).round(9)
    if len(ranks) < 2:
        return None
    if not np.ptp(ranks, axis=1).any():
        return Friedman(0.0, 1.0, len(ranks))
    statistic, p_value = stats.friedmanchisquare(*ranks.T)
    return Friedman(float(statistic), float(p_value), len(ranks))


def compare_pairs(
    design: BlockDesign, order: list[str], weigh: Weigh, alpha: float
) -> pd.DataFrame:
    """An exact sign test for each pair of models in `order`, with Holm's correction.

    The sign test needs no common scale across tasks and, unlike tests on mean ranks, its evidence
    on two models does not depend on the others (Benavoli, Corani and Mangili 2016).
    """
    merits = design.measured[:, pd.Index(design.models).get_indexer(order)]
    pooling = design.pooling(weigh)
    counts = []
    for i in range(len(order) - 1):
        signs = np.nan_to_num(np.sign(merits[:, [i]] - merits[:, i + 1 :]))
        balance = (pooling @ signs).round(9)
        counts.append([(balance > 0).sum(axis=0), (balance < 0).sum(axis=0)])
    wins, losses = np.concatenate(counts, axis=1)
    p_values = np.minimum(2 * stats.binom.cdf(np.minimum(wins, losses), wins + losses, 0.5), 1)
    first, second = np.triu_indices(len(order), 1)
    pairs = pd.DataFrame({"model": np.take(order, first), "other": np.take(order, second)})
    pairs = pairs.assign(wins=wins, losses=losses, p_value=p_values, p_holm=_holm(p_values))
    return pairs.assign(significant=pairs["p_holm"] < alpha)


def find_cliques(order: list[str], pairs: pd.DataFrame) -> list[list[str]]:
    """The longest runs of neighbours in `order` within which no pair differs significantly."""
    differs = np.zeros((len(order), len(order)), bool)
    differs[np.triu_indices(len(order), 1)] = pairs["significant"]
    # A run ends before the first model that differs from any of its members.
    own_ends = np.where(differs.any(axis=1), differs.argmax(axis=1), len(order))
    ends = np.minimum.accumulate(own_ends[::-1])[::-1]
    starts = np.unique(ends, return_index=True)[1]
    return [order[start : ends[start]] for start in starts if ends[start] - start > 1]


def _holm(p_values: Array) -> Array:
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
