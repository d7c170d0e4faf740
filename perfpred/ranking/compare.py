"""Rank the models of a score table."""

import logging
import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal, get_args

import numpy as np
import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.ranking.averages import average_ranks
from perfpred.ranking.blocks import Array, BlockDesign, Ties, Weigh
from perfpred.ranking.cells import (
    by_recipe,
    fill_in,
    no_checkpoints,
    select,
    training_order,
)
from perfpred.ranking.result import Ranking
from perfpred.ranking.significance import compare_pairs, friedman
from perfpred.scores import ScoreTable, Source, read_scores
from perfpred.scores.mixes import spell_mix
from perfpred.scores.rows import counted, listed

DEFAULT_SCORES = "sib200/llms"

Checkpoints = Literal["apart", "together"]

log = logging.getLogger(__name__)


def rank(
    scores: Source = DEFAULT_SCORES,
    *,
    ties: Ties = "average",
    weigh: Weigh = "tasks",
    checkpoints: Checkpoints = "apart",
    at: str | None = None,
    groups: Mapping[str, str] | None = None,
    normalise: bool = False,
    choices: Mapping[str, int] | None = None,
    fill: bool = False,
    confidence: float = 0.95,
    seed: int = 0,
) -> Ranking:
    """Rank the models in each task and language that all of them have, and average the ranks.

    - `ties`: tied models share their mean rank, or `"ordinal"` puts the first in the input first.
    - `weigh`: each task in each language counts the same, or each of the `"languages"`.
    - `checkpoints`: each `NAME@CHECKPOINT` is a model, or `"together"` ranks the recipes at each
      checkpoint and averages. `at` keeps one checkpoint.
    - `groups`: the group of each task, in place of its name up to a colon. Here and in `choices`,
      `*` in a task's name is a wildcard.
    - `normalise`: add accuracy on a scale from chance, 0, to 1. `choices` gives a task's number of
      options where the table does not know it.
    - `fill`: predict the scores that some models lack, and rank on everything.
    - `confidence`: the level of the intervals; the tests are at one minus it.
    - `scores`: whatever `read_scores` takes. `seed` fixes the resamples and the draws of `fill`.
    """
    _check_options(ties, weigh, checkpoints, confidence)
    table = read_scores(scores)
    if any(m.higher_is_better and m.name == "score" for m in table.metrics.values()):
        log.info("No metric is named, so higher scores win; --lower-is-better turns that.")
    cells = select(table, at)
    if fill:
        cells = fill_in(cells, table, seed=seed)
    recipes = by_recipe(cells)
    if checkpoints == "together":
        if recipes.empty:
            raise no_checkpoints()
        if plain := sorted(set(cells["model"].drop(recipes.index))):
            log.info("Left out, for having no checkpoint: %s.", listed(plain))
    whole = _comparable(recipes if checkpoints == "together" else cells, table)
    design = _shared(whole, table)

    average = partial(average_ranks, ties=ties, weigh=weigh, confidence=confidence, seed=seed)
    overall, ranks = average(design)
    overall = overall.assign(
        covered=(~np.isnan(whole.measured)).sum(axis=0), predicted=design.predicted.sum(axis=0)
    )
    ranked = _ranked_cells(design, ranks, table, groups or {})
    if normalise:
        ranked["normalised"] = _normalised(ranked, design.scores.ravel(), table, choices or {})
        per_unit = ["model", "language"] if weigh == "languages" else ["model"]
        means = ranked.groupby(per_unit)["normalised"].mean().groupby("model").mean()
        overall["normalised"] = overall["model"].map(means)
    overall = _best_first(overall)
    return Ranking(
        overall=overall,
        cells=ranked,
        pairs=compare_pairs(design, list(overall["model"]), weigh, 1 - confidence),
        by_checkpoint=_over_training(recipes, table, average),
        friedman=friedman(design, weigh),
        observations=len(design),
        possible=len(whole),
        ties=ties,
        weigh=weigh,
        confidence=confidence,
        seed=seed,
        data=table.hash,
        metrics={task: table.metrics[task] for task in design.observations["task"].unique()},
    )


def _check_options(ties: str, weigh: str, checkpoints: str, confidence: float) -> None:
    given = {
        "ties": (ties, Ties),
        "weigh": (weigh, Weigh),
        "checkpoints": (checkpoints, Checkpoints),
    }
    for option, (value, allowed) in given.items():
        if value not in get_args(allowed):
            raise unknown(f"value of {option}", value, get_args(allowed))
    if not 0.5 <= confidence < 1:
        raise InputError(f"The confidence must be from 0.5 to below 1, as 0.95, not {confidence}.")


def _comparable(cells: pd.DataFrame, table: ScoreTable) -> BlockDesign:
    """The design of all models or, if they share nothing, of those that ran every task."""
    if cells["model"].nunique() < 2:
        raise InputError(
            f"Ranking needs at least two models, and {table.name} gives only "
            f"{cells['model'].iloc[0] or 'one'}. Add other models' scores."
        )
    whole = BlockDesign.from_cells(cells, table.metrics)
    if len(whole.shared()):
        return whole
    ran_all = cells.groupby("model")["task"].transform("nunique") == cells["task"].nunique()
    if ran_all.all() or cells["model"][ran_all].nunique() < 2:
        return whole
    others = sorted(cells["model"][~ran_all].unique())
    log.warning(
        "No task has every model, so only those that ran every task are ranked. Left out %s: %s. "
        "--fill predicts what they lack.",
        counted(len(others), "model"),
        listed(others),
    )
    return BlockDesign.from_cells(cells[ran_all], table.metrics)


def _shared(whole: BlockDesign, table: ScoreTable) -> BlockDesign:
    design = whole.shared()
    if len(design) < len(whole):
        counts = pd.Series((~np.isnan(whole.scores)).sum(axis=0), whole.models).nsmallest(3)
        fewest = ", ".join(f"{model} has {n:,}" for model, n in counts[counts < len(whole)].items())
        remedy = (
            "Choose models with --only-model, or predict a task's missing languages with --fill."
        )
        if not len(design):
            raise InputError(
                f"The models share no task and language. Of {len(whole):,}, {fewest}. {remedy}"
            )
        log.info(
            f"The models share {len(design):,} of {len(whole):,} observations: {fewest}. {remedy}"
        )
    return design


def _ranked_cells(
    design: BlockDesign, ranks: Array, table: ScoreTable, groups: Mapping[str, str]
) -> pd.DataFrame:
    rows = design.observations
    named = _per_task(groups, table)
    group = {task: named.get(task) or re.split(r":| \(", task)[0] for task in table.metrics}
    rows = rows.assign(target=rows["target"].map(table.labels), group=rows["task"].map(group))
    mixes = {mix: spell_mix(mix, table.labels) for mix in table.mixes}
    rows = rows.assign(mix=rows["mix"].map(mixes)).rename(columns={"target": "language"})
    rows = rows.merge(pd.DataFrame({"model": design.models}), "cross")
    return rows.assign(
        score=table.to_user(pd.Series(design.scores.ravel()), rows["task"]).round(10),
        rank=ranks.ravel(),
        predicted=design.predicted.ravel(),
    )


def _normalised(
    ranked: pd.DataFrame, stored: Array, table: ScoreTable, choices: Mapping[str, int]
) -> pd.Series:
    if any(count < 2 for count in choices.values()):
        raise InputError("A task needs at least 2 choices.")
    chances = {task: metric.chance for task, metric in table.metrics.items()}
    chances |= {task: 1 / count for task, count in _per_task(choices, table).items()}
    chance = ranked["task"].map(chances).astype(float)
    if chance.isna().all():
        raise InputError("No task's number of choices is known. Give it with --choices TASK=4.")
    if lacking := sorted(ranked["task"][chance.isna()].unique()):
        log.info("Not normalised, for want of --choices: %s.", listed(lacking))
    return (stored - chance) / (1 - chance)


def _per_task[T](by_pattern: Mapping[str, T], table: ScoreTable) -> dict[str, T]:
    """Each task's value under the first pattern that it matches."""
    values: dict[str, T] = {}
    for pattern, value in by_pattern.items():
        tasks = [task for task in table.metrics if task == pattern or fnmatchcase(task, pattern)]
        if not tasks:
            raise unknown("task", pattern, table.metrics)
        values = dict.fromkeys(tasks, value) | values
    return values


def _best_first(overall: pd.DataFrame) -> pd.DataFrame:
    place = overall["average_rank"].round(9).rank(method="min").astype(int)
    overall = pd.concat([place.rename("place"), overall], axis=1)
    return overall.sort_values(["place", "model"], ignore_index=True)


def _over_training(
    recipes: pd.DataFrame,
    table: ScoreTable,
    average: Callable[[BlockDesign], tuple[pd.DataFrame, Array]],
) -> pd.DataFrame:
    """The recipes' average ranks at each checkpoint that all of them share observations at."""
    columns = ["checkpoint", "model", "average_rank", "lower", "upper", "observations", "predicted"]
    frames = []
    if recipes["model"].nunique() > 1:
        design = BlockDesign.from_cells(recipes, table.metrics).shared()
        for checkpoint in sorted(design.observations["checkpoint"].unique(), key=training_order):
            part = design.take(design.observations["checkpoint"] == checkpoint)
            frame = average(part)[0].assign(
                checkpoint=checkpoint, observations=len(part), predicted=part.predicted.sum(axis=0)
            )
            frames.append(frame.sort_values("average_rank", kind="stable")[columns])
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)
