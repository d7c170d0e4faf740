"""What to evaluate next: cells where there is a choice of them, and otherwise languages."""

from collections.abc import Sequence
from typing import Any

from perfpred.errors import InputError
from perfpred.planning.arguments import Languages, PerLanguage, parse_languages
from perfpred.planning.cells import PerTask, next_cells
from perfpred.planning.result import NextCells, NextLanguages
from perfpred.planning.selection import next_languages
from perfpred.predictors import PredictorSource, open_predictor
from perfpred.predictors.questions import select_runs
from perfpred.scores import ScoreTable


def choose_next(
    predictor: PredictorSource,
    targets: Languages | None = None,
    *,
    k: int | None = None,
    candidates: Languages | None = None,
    costs: PerLanguage = None,
    budget: float | None = None,
    weights: PerLanguage = None,
    tasks: str | Sequence[str] | None = None,
    task_costs: PerTask = None,
    new_model: bool | None = None,
    model: str | None = None,
    task: str | None = None,
) -> NextCells | NextLanguages:
    """`next_cells` or `next_languages`, whichever fits, with its own default for `k`.

    Cells are chosen among several tasks, and for a model that lacks scores which others have.
    """
    trained = open_predictor(predictor, model=model)
    table, known = trained.table, None if new_model else model
    options: dict[str, Any] = {
        "candidates": candidates,
        "costs": costs,
        "budget": budget,
        "weights": weights,
    }
    options |= {} if k is None else {"k": k}
    if task is not None and tasks is not None:
        raise InputError("Give either --task or --tasks.")
    several = task is None and len(table.metrics) > 1
    named = [given for given in (targets, candidates) if given is not None]
    suited = len(table.mixes) == 1 and (several or _partly_run(table, known, task, named))
    if not (suited or tasks or task_costs):
        return next_languages(
            trained, targets, new_model=new_model, model=model, task=task, **options
        )
    if new_model is False and model is None and table.frame["model"].nunique() > 1:
        raise InputError("Say which model is known, with --model.")
    if new_model is not True and table.frame["model"].nunique() == 1:
        known = table.frame["model"].iloc[0]
    chosen = tasks if task is None else [task]
    return next_cells(trained, targets, tasks=chosen, task_costs=task_costs, model=known, **options)


def _partly_run(
    table: ScoreTable, model: str | None, task: str | None, named: list[Languages]
) -> bool:
    """Whether the task has all the named languages, and the model lacks one that is wanted."""
    if model is None:
        return False
    runs = select_runs(table, model, task)
    rows = table.frame[table.frame["task"].isin(runs["task"])]
    scored, own = set(rows["target"]), set(rows["target"][rows["model"].isin(runs["model"])])
    keys = [set(parse_languages(table, given, "languages")) for given in named]
    return all(each <= scored for each in keys) and bool((keys[0] if keys else scored) - own)
