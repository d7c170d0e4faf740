"""Which tasks to run a model on, in which languages."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from perfpred.errors import InputError
from perfpred.languages import Language
from perfpred.planning import arguments
from perfpred.planning.arguments import Languages, PerLanguage
from perfpred.planning.design import Design
from perfpred.planning.result import NextCells
from perfpred.planning.selection import without_names
from perfpred.predictors import PredictorSource, open_predictor
from perfpred.predictors.auto.explain import cell_covariance
from perfpred.predictors.auto.gaussian import spaced
from perfpred.predictors.intervals import ENOUGH
from perfpred.predictors.questions import select_runs
from perfpred.scores import ScoreTable

MOST_CELLS, MOST_PER_TASK = 3000, 70
"""How many cells are weighed together, and how many of a task's stand for each of its parts: the
wanted, the offered and the measured."""

PARTS = ["wanted", "offered", "measured"]

PerTask = str | Mapping[str, float] | None
"""A number for some tasks: `{"mgsm": 5}` or `"mgsm:5,arc:1"`."""


def next_cells(
    predictor: PredictorSource,
    targets: Languages | None = None,
    *,
    k: int = 20,
    tasks: str | Sequence[str] | None = None,
    candidates: Languages | None = None,
    costs: PerLanguage = None,
    task_costs: PerTask = None,
    budget: float | None = None,
    weights: PerLanguage = None,
    model: str | None = None,
) -> NextCells:
    """The at most `k` pairs of task and language that would say most about a model's other scores.

    Each of `tasks`, by default the table's, counts the same, and has the languages that the table
    has for it. `targets` narrows those that are wanted, and `candidates` those that may be run. A
    cell costs its language's cost times its task's. `model` is one of the table's, whose scores
    are taken as known; without it, the model has none yet.
    """
    fitted = open_predictor(predictor, model=model).predictor
    table = fitted.table
    if k < 1:
        raise InputError(f"Ask for at least one cell, not {k}.")
    if len(table.mixes) > 1:
        raise InputError("Cells are chosen for a model, and these scores are of several mixes.")
    arguments.check_budget(budget)
    model = None if model is None else select_runs(table, model, None)["model"].iloc[0]
    cells = _cells(table, tasks, targets, candidates, model)
    languages = list(cells["target"].unique())
    prices = pd.Series(arguments.parse_costs(table, costs, table.targets), table.targets)
    cells["cost"] = cells["target"].map(prices) * cells["task"].map(_task_costs(table, task_costs))
    shares = pd.Series(arguments.parse_weights(table, weights, languages), languages)
    cells["weight"] = cells["target"].map(shares) * cells["wanted"]
    if not cells["weight"].any():
        raise InputError("All the weights are 0. Give at least one target a weight.")

    cells = _representatives(cells.assign(wanted=cells["weight"] > 0))
    totals = cells.groupby("task")["weight"].transform("sum")
    weight = (cells["weight"] / totals).fillna(0).to_numpy()
    covariance, noise = cell_covariance(fitted.matrices, cells, without=model)
    # Errors are absolute, so variance counts for less where much of it will remain.
    worth = weight / np.sqrt(noise + pd.Series(noise).groupby(cells["task"]).transform("mean"))
    about = worth.to_numpy() / worth.sum(), cells["cost"].to_numpy()
    design = Design(covariance, *about)
    design = Design(design.given(np.flatnonzero(cells["measured"]).tolist()), *about)
    chosen = design.choose(cells["offered"].to_numpy(), k, np.inf if budget is None else budget)

    variances, picked = design.variances(chosen), cells.iloc[chosen]
    overall = np.sqrt(variances @ weight / weight.sum())
    labels = dict(table.labels)
    for given in filter(None, (targets, candidates)):
        labels |= arguments.parse_languages(table, given, "languages")
    steps = pd.DataFrame(
        {
            "task": picked["task"],
            "language": [labels[key] for key in picked["target"]],
            "target": picked["target"],
            "name": [Language.from_key(key).name for key in picked["target"]],
            "cost": picked["cost"],
            "uncertainty": overall[1:],
        }
    ).reset_index(drop=True)
    ends = pd.DataFrame((variances[[0, -1]] * weight).T, columns=["before", "after"])
    pairs = list(zip(steps["task"], steps["target"], strict=True))
    return NextCells(
        summary=_summary(steps, overall, model),
        notes=tuple(_notes(table, len(chosen), k, model)) + without_names(table, pairs),
        languages=tuple(steps["language"].unique()),
        harness_tasks=table.harness_names(pairs),
        cells=tuple(zip(steps["task"], steps["language"], strict=True)),
        cost=float(steps["cost"].sum()),
        before=float(overall[0]),
        after=float(overall[-1]),
        steps=steps,
        tasks=ends[weight > 0].groupby(cells["task"]).sum().pow(0.5).reset_index(),
    )


def _cells(
    table: ScoreTable,
    tasks: str | Sequence[str] | None,
    targets: Languages | None,
    candidates: Languages | None,
    model: str | None,
) -> pd.DataFrame:
    """Each `task` and `target` of the table, and whether it is in each of `PARTS`."""
    frame = table.frame.assign(measured=table.frame["model"] == model)
    cells = frame.groupby(["task", "target"], as_index=False)["measured"].any()
    names = tasks.split(",") if isinstance(tasks, str) else tasks
    meant = cells["task"].isin([_task(table, name) for name in names] if names else cells["task"])
    for part, what, given in (
        ("wanted", "targets", targets),
        ("offered", "candidates", candidates),
    ):
        cells[part] = meant
        if given is not None:
            keys = arguments.parse_languages(table, given, what)
            scored = set(cells["target"][meant])
            if lacking := [name for key, name in keys.items() if key not in scored]:
                raise InputError(
                    f"No model has a score in {', '.join(lacking)} in these tasks, so nothing "
                    f"shows how it goes with the rest. Leave it out of the {what}."
                )
            cells[part] &= cells["target"].isin(list(keys))
    return cells.assign(offered=cells["offered"] & ~cells["measured"])


def _task(table: ScoreTable, name: str) -> str:
    return select_runs(table, None, name.strip())["task"].iloc[0]


def _task_costs(table: ScoreTable, given: PerTask) -> dict[str, float]:
    if isinstance(given, str):
        pairs = [part.replace("=", ":").rpartition(":")[::2] for part in given.split(",") if part]
    else:
        pairs = [(name, str(cost)) for name, cost in (given or {}).items()]
    costs = dict.fromkeys(table.metrics, 1.0)
    for name, cost in pairs:
        number = pd.to_numeric(cost.strip(), errors="coerce")
        if not (name.strip() and 0 < number < np.inf):
            raise InputError("Each task's cost needs its task and a number above 0, as in mgsm:5.")
        costs[_task(table, name)] = float(number)
    return costs


def _representatives(cells: pd.DataFrame) -> pd.DataFrame:
    """At most `MOST_CELLS`: evenly spaced in each task, but the weightiest and cheapest first."""
    cells = cells[cells[PARTS].any(axis=1)].reset_index(drop=True)
    tasks = cells.groupby("task")
    most = min(MOST_CELLS // (len(PARTS) * tasks.ngroups), MOST_PER_TASK)
    if not most:
        raise InputError(
            f"{tasks.ngroups:,} tasks are past the limit of {MOST_CELLS // len(PARTS):,}. "
            "Name fewer with --only-task."
        )
    if len(cells) <= MOST_CELLS // len(PARTS):
        return cells
    kept: set[int] = set()
    for _, task in tasks:
        orders = -task["weight"], task["cost"], task["cost"] * 0
        for part, order in zip(PARTS, orders, strict=True):
            order = order[task[part]]
            last = order.nsmallest(most).max()
            first, tied = order.index[order < last], order.index[order == last]
            kept.update(first, tied[spaced(len(tied), most - len(first))])
    return cells.loc[sorted(kept)].reset_index(drop=True)


def _summary(steps: pd.DataFrame, overall: np.ndarray, model: str | None) -> str:
    if steps.empty:
        return "Evaluate nothing: no affordable cell would say more about the rest."
    by_task = steps.groupby("task", sort=False)["language"].agg(", ".join)
    work = "; ".join(f"{task or 'the task'} in {languages}" for task, languages in by_task.items())
    return (
        f"Evaluate {model or 'the new model'} on {work}. The uncertainty about its scores should "
        f"fall from {overall[0]:.3g} to {overall[-1]:.3g}, on 0-1."
    )


def _notes(table: ScoreTable, found: int, asked: int, model: str | None) -> Iterator[str]:
    if found < asked:
        yield f"Only {found} of {asked}: the other cells add nothing or cost too much."
    if (others := len(set(table.frame["model"]) - {model})) < ENOUGH:
        yield (
            f"The choice and its figures are rough, since other models show how scores go "
            f"together and the table has {others}. Add public tables: see `perfpred datasets`."
        )
