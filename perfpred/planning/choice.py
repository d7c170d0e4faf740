"""What to do next: runs if asked for, cells where there is a choice of them, or else languages."""

from collections.abc import Mapping, Sequence
from typing import Any

from perfpred.errors import InputError
from perfpred.planning.arguments import Languages, PerLanguage, parse_languages
from perfpred.planning.cells import PerTask, next_cells
from perfpred.planning.problem import Objective
from perfpred.planning.result import NextCells, NextLanguages, NextRuns
from perfpred.planning.runs import next_runs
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
    runs: int | None = None,
    mix: str | Mapping[str, float] | None = None,
    pivots: Languages | None = None,
    caps: PerLanguage = None,
    objective: Objective | None = None,
) -> NextCells | NextLanguages | NextRuns:
    """`next_runs` if given `runs`, or else `next_cells` or `next_languages`, whichever fits.

    Cells are chosen among several tasks, and for a model that lacks scores which others have.
    """
    trained = open_predictor(predictor, model=model)
    of_plan: dict[str, Any] = {"mix": mix, "pivots": pivots, "caps": caps, "objective": objective}
    of_plan = {name: value for name, value in of_plan.items() if value is not None}
    if runs is not None:
        if any(each is not None for each in (k, candidates, tasks, task_costs, new_model)):
            raise InputError(
                "--runs chooses mixes to train, and takes none of -k, --candidates, --tasks, "
                "--task-costs and --new-model, which choose what to evaluate."
            )
        if targets is None or budget is None:
            raise InputError("--runs needs the plan that it is to improve: --targets and --budget.")
        of_plan |= {"costs": costs, "weights": weights, "model": model, "task": task}
        return next_runs(trained, targets, budget=budget, runs=runs, **of_plan)
    if of_plan:
        raise InputError(f"--{next(iter(of_plan))} describes a plan, so it needs --runs.")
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
