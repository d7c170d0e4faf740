"""The numbers behind the pictures. Scores and errors are on the scale of the user's file."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
import pandas as pd

from perfpred.evaluation import Evaluation
from perfpred.features import Profile, language_facts
from perfpred.protocols import asks_new_languages, parse_protocol
from perfpred.scores import Metric, ScoreTable
from perfpred.scores.matrix import ScoreMatrix, has_own_data
from perfpred.scores.mixes import split_mix

Order = Literal["family", "size"]

BAD = 0.75
"""A pivot or target is bad if its mean transfer score is under this share of the median one's."""

NOMINAL = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True)
class ScoreGrid:
    """A matrix in the order of drawing, with its rows and columns named as a reader sees them.

    `scores` is missing where nothing was measured. `rows` says what a row is.
    """

    scores: pd.DataFrame
    rows: str
    families: list[str]
    bad_pivots: list[str]
    bad_targets: list[str]


def common_scale(table: ScoreTable) -> float:
    """The scale of the user's scores, or 1 if the tasks differ in it."""
    scales = {metric.scale for metric in table.metrics.values()}
    return scales.pop() if len(scales) == 1 else 1.0


def arrange(keys: Sequence[str], profile: Profile, order: Order) -> pd.DataFrame:
    """Each language's `family` and `size`, with relatives side by side or the largest first."""
    facts = language_facts(keys)
    sizes = profile.describe(keys)["data_size"]
    facts = facts.assign(
        family=facts["family"].fillna("Unclassified"),
        size=sizes if sizes.notna().any() else facts["web_size"],
    )
    facts["relatives"] = facts.groupby("family")["family"].transform("size")
    if order == "family":
        facts = facts.sort_values(["relatives", "family", "lineage"], ascending=[False, True, True])
    else:
        facts = facts.sort_values(["size", "web_size"], ascending=False)
    return facts[["family", "size"]]


def score_grid(matrix: ScoreMatrix, profile: Profile, order: Order) -> ScoreGrid:
    """The scores by family or by size, with its bad pivots and bad targets, worst first."""
    table = matrix.table
    languages = arrange(sorted({*table.targets, *table.pivots}), profile, order)
    targets = languages[languages.index.isin(table.targets)]
    scores = pd.DataFrame(matrix.metric.to_user(matrix.scores), matrix.runs, matrix.targets)
    names, rows = _row_names(matrix, scores, languages.index, order)
    scores = scores.loc[names.index, targets.index].set_axis(list(names))
    transfer = table.frame[~has_own_data(table.frame)]
    bad = {
        column: [table.labels[key] for key in _bad(transfer, column, matrix.metric)]
        for column in ["target", *["mix"] * (table.kind == "pivots")]
    }
    scores = scores.rename(columns=table.labels)
    return ScoreGrid(scores, rows, list(targets["family"]), bad.get("mix", []), bad["target"])


def _row_names(
    matrix: ScoreMatrix, scores: pd.DataFrame, pivots: pd.Index, order: Order
) -> tuple[pd.Series, str]:
    """The name of each run, in the order of drawing, and what such a name is."""
    table = matrix.table
    if matrix.run_column == "model":
        gains = (scores - scores.mean()).mean(axis=1)
        best = gains.sort_values(ascending=matrix.metric.higher_is_better is False, kind="stable")
        return best.index.to_series(), "Model, by mean score"
    mixes = [split_mix(mix) for mix in matrix.runs]
    runs = pd.DataFrame(
        {
            "pivot": pd.Categorical(
                [max(m, key=m.__getitem__, default=None) for m in mixes], pivots
            ),
            "total": [sum(mix.values()) for mix in mixes],
        },
        matrix.runs,
    )
    if table.kind == "mixes" and order == "size":
        return runs["total"].sort_values(ascending=False).map("{:,.0f}".format), "Mix, by its total"
    names = runs.sort_values(["pivot", "total"])["pivot"].astype("str").map(table.labels)
    return names.fillna("none"), "Mix, by its largest pivot" if table.kind == "mixes" else "Pivot"


def _bad(transfer: pd.DataFrame, column: str, metric: Metric) -> list[str]:
    if metric.higher_is_better is None:
        return []
    transfer = transfer[transfer[column] != ""]
    means = transfer.groupby(column)["score"].mean()
    shares = means / means.median() if metric.higher_is_better else means.median() / means
    return list(shares[shares < BAD].sort_values().index)


def language_errors(evaluation: Evaluation) -> pd.DataFrame:
    """A row per held-out language, by family: `language`, `family` and each predictor's error.

    The errors are those of the first protocol that holds out languages; empty without one.
    """
    errors = evaluation.by_language
    protocols = errors.loc[errors["protocol"].str.startswith("e2"), "protocol"]
    if protocols.empty:
        return pd.DataFrame()
    errors = errors[errors["protocol"] == protocols.iloc[0]]
    wide = errors.pivot(index="target", columns="predictor", values="mae")
    wide = wide[errors["predictor"].unique()] * common_scale(evaluation.table)
    order = arrange(list(wide.index), evaluation.profile, "family")
    return order[["family"]].assign(language=order.index.map(evaluation.table.labels)).join(wide)


def coverage_curves(evaluation: Evaluation) -> pd.DataFrame:
    """`nominal` and `measured` coverage per `predictor` and `protocol`; empty without intervals.

    The row that is `stated` is for the intervals as they were given. The others are for normal
    intervals with the same `spread`.
    """
    rows = evaluation.rows
    rows = rows[rows["scored"] & rows["spread"].notna()] if "spread" in rows else rows.head(0)
    reach = np.array([NormalDist().inv_cdf((1 + level) / 2) for level in NOMINAL])
    stated = evaluation.results.set_index(["predictor", "protocol"])["coverage"]
    records = []
    for run, own in rows.groupby(["predictor", "protocol"], sort=False):
        errors = (own["predicted"] - own["score"]).abs().to_numpy()
        held = pd.DataFrame(errors[:, None] <= np.outer(own["spread"], reach), columns=NOMINAL)
        if asks_new_languages(run[1]):
            held = held.groupby(own["target"].to_numpy()).mean()
        records += [(*run, level, share, False) for level, share in held.mean().items()]
        records.append((*run, evaluation.signature["coverage"], stated[run], True))
    return pd.DataFrame(records, columns=["predictor", "protocol", "nominal", "measured", "stated"])


def known_score_errors(evaluation: Evaluation) -> pd.DataFrame:
    """Each predictor's error, with a row per number of scores known in the held-out language."""
    results = evaluation.results
    results = results[results["protocol"].str.startswith("language-known")]
    known = [parse_protocol(protocol)[1] for protocol in results["protocol"]]
    results = results.assign(known=[1 if number is None else number for number in known])
    wide = results.pivot_table("mae", "known", "predictor", sort=False)
    return wide.sort_index() * common_scale(evaluation.table)


def language_measures(table: ScoreTable, profile: Profile) -> pd.DataFrame:
    """The profile's columns for the table's targets and pivots, indexed by the user's spelling."""
    return profile.describe(sorted({*table.targets, *table.pivots})).rename(index=table.labels)
