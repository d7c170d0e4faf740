"""What a report leads with: the languages asked for, and what to evaluate next."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from perfpred.planning import NextCells, NextLanguages, choose_next, next_languages
from perfpred.predictors import TrainedPredictor
from perfpred.predictors.basis import Kind
from perfpred.scores import ScoreTable

VERDICTS = {"likely": "ship", "test first": "test first", "unlikely": "do not ship"}
"""The page's words for each verdict of `predict`, from best to worst."""

PICKS = 5


@dataclass(frozen=True)
class Tests:
    """What `perfpred next` picks, and the model and task that it was asked about, if any."""

    advice: NextLanguages | NextCells
    model: str | None
    task: str | None


def best_rows(table: ScoreTable, scores: pd.DataFrame) -> pd.DataFrame:
    """Of `list_scores`, each asked language's best model per task: by verdict, then by score.

    `models` counts those compared, and with a threshold `shipping` those that are likely.
    """
    rows = scores[scores["asked"]]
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


def next_tests(trained: TrainedPredictor, best: pd.DataFrame) -> Iterator[Tests]:
    """The evaluations that would say most about those of `best_rows` that are still open.

    A choice is for the model with the most open rows, and among new languages for one task.
    """
    rows = best[~best["measured"] & (best.get("verdict", "test first") == "test first")]
    unseen = rows["kind"].isin([kind for kind in Kind if kind.unseen])
    if unseen.any():
        model, task = rows[unseen].value_counts(["model", "task"]).index[0]
        targets = list(rows["target"][unseen & (rows["task"] == task)])
        about = {"model": model or None, "task": task or None}
        advice = next_languages(trained, targets, k=PICKS, new_model=False, **about)
        yield Tests(advice, **about)
    if not unseen.all() and len(trained.table.mixes) == 1:
        model = rows["model"][~unseen].mode()[0]
        targets = list(rows["target"][~unseen & (rows["model"] == model)].unique())
        yield Tests(choose_next(trained, targets, k=PICKS, model=model or None), model, None)
