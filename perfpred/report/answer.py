"""What a report leads with: the languages asked for, and what to evaluate next."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, cast

import pandas as pd

from perfpred.planning import NextCells, NextLanguages, choose_next, next_languages
from perfpred.predictors import TrainedPredictor
from perfpred.report.listing import UNSEEN
from perfpred.scores import ScoreTable

VERDICTS = {"likely": "ship", "test first": "test first", "unlikely": "do not ship"}
"""The page's words for each verdict of `predict`, from best to worst."""

MOST_TASKS = 4

About = Literal["targets", "gaps", "suggested"]


@dataclass(frozen=True)
class Pick:
    """What `perfpred next` picks: cells for one `model`, or new languages for one `task`."""

    advice: NextLanguages | NextCells
    model: str = ""
    task: str = ""


def subject_of(
    scores: pd.DataFrame, wanted: Collection[str], *, named: bool
) -> tuple[About, pd.DataFrame]:
    """The rows of `list_scores` to lead with: the `wanted` keys, or a lone model's gaps."""
    gaps = ~scores["measured"] & ~scores["kind"].isin(UNSEEN)
    if not named and gaps.any() and scores["model"].nunique() == 1:
        return "gaps", scores[gaps]
    return "targets" if named else "suggested", scores[scores["key"].isin(list(wanted))]


def best_rows(table: ScoreTable, rows: pd.DataFrame) -> pd.DataFrame:
    """Each language's best model per task: by verdict, and then by score.

    `models` counts those compared, and with a threshold `shipping` those that are likely.
    """
    signs = {t: -1 if m.higher_is_better is False else 1 for t, m in table.metrics.items()}
    verdicts = rows.get("verdict", pd.Series("", rows.index))
    rows = rows.assign(
        place=pd.factorize(rows["key"])[0],
        outcome=pd.Index(VERDICTS).get_indexer(verdicts),
        loss=-rows["score"] * rows["task"].map(signs),
    )
    groups = (verdicts == "likely").groupby([rows["key"], rows["task"]])
    rows = rows.assign(models=groups.transform("size"), shipping=groups.transform("sum"))
    order = ["place", "task", "outcome", "loss"]
    best = rows.sort_values(order, kind="stable").drop_duplicates(["key", "task"])
    return best.drop(columns=["place", "outcome", "loss"])


def picks(trained: TrainedPredictor, rows: pd.DataFrame) -> Iterator[Pick]:
    """The evaluations that would say most about those of these predictions that are still open.

    Gaps are filled for the model, and new languages chosen for the tasks, that have the most.
    """
    rows = rows[~rows["measured"] & (rows.get("verdict", "test first") == "test first")]
    new, gaps = rows[rows["kind"].isin(UNSEEN)], rows[~rows["kind"].isin(UNSEEN)]
    if len(gaps) and len(trained.table.mixes) == 1:
        model = gaps["model"].mode()[0]
        targets = list(gaps["target"][gaps["model"] == model].unique())
        advice = choose_next(trained, targets, model=model or None)
        yield Pick(cast(NextCells | NextLanguages, advice), model=model)
    for task in new["task"].value_counts().index[:MOST_TASKS]:
        own = new[new["task"] == task]
        targets, model = list(own["target"].unique()), own["model"].iloc[0] or None
        advice = next_languages(trained, targets, new_model=False, model=model, task=task or None)
        yield Pick(advice, task=task)
