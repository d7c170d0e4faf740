"""Check a request for a plan, and pass it to the planner for its kind of table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from perfpred.errors import InputError
from perfpred.planning import arguments
from perfpred.planning.arguments import Languages, PerLanguage, parse_languages
from perfpred.planning.decision import decide
from perfpred.planning.explain import explain
from perfpred.planning.outlook import Outlook
from perfpred.planning.pivots import rank_pivots
from perfpred.planning.problem import Objective
from perfpred.planning.request import limits, parse_current, pose
from perfpred.planning.result import PivotRanking, Plan
from perfpred.predictors import PredictorSource, open_predictor
from perfpred.predictors.base import check_coverage
from perfpred.scores import ScoreTable
from perfpred.scores.matrix import Floats

EXTRAPOLATION = 10
"""How many times the sizes seen a plan may reach when asked to extrapolate."""

NO_CHOICE = (
    "A plan needs scores from several pivots or mixes, and these have no such choice. "
    "`perfpred next` chooses languages to evaluate and, with --runs, mixes to train."
)


def plan(
    predictor: PredictorSource,
    targets: Languages,
    *,
    budget: float | None = None,
    mix: str | Mapping[str, float] | None = None,
    pivots: Languages | None = None,
    costs: PerLanguage = None,
    caps: PerLanguage = None,
    weights: PerLanguage = None,
    floors: PerLanguage = None,
    objective: Objective = "mean",
    extrapolate: bool = False,
    model: str | None = None,
    task: str | None = None,
    coverage: float = 0.9,
    probability: float = 0.9,
) -> Plan | PivotRanking:
    """The data to add to `mix` (by default, to none) that serves the targets best.

    `predictor` is scores or a trained predictor; `model` and `task` choose among its runs. `pivots`
    may be bought, by default those of the table, at `costs` per unit (1) and up to `caps` more
    units. The `objective` is the `mean` of the `targets` under their `weights`, or the `worst`.
    `floors` are scores for a run to reach with the `probability`, on the table's scale; with no
    `budget`, the plan is the cheapest that does. It keeps to the sizes seen unless told to
    `extrapolate`. Intervals have the `coverage`. Where the scores are for single pivots of no
    stated size, the pivots are ranked instead.
    """
    trained = open_predictor(predictor, model=model)
    table = trained.table
    if len(table.mixes) < 2:
        raise InputError(NO_CHOICE)
    check_coverage(coverage)
    arguments.check_budget(budget)
    problem = pose(trained, targets, weights, objective, model, task)
    if not 0.5 <= probability < 1:
        raise InputError(f"The probability must be from 0.5 to under 1, not {probability}.")
    signed = _floors(table, problem.task, floors, list(problem.targets))
    problem = replace(problem, floors=signed, coverage=coverage, probability=probability)
    named = {} if pivots is None else parse_languages(table, pivots, "pivots")
    allowed = list(named) or problem.matrix.table.pivots
    if table.kind == "pivots":
        amounts_given = any(given is not None for given in (budget, mix, costs, caps))
        labels = {**table.labels, **problem.targets, **named}
        return rank_pivots(problem, allowed, labels, amounts_given=amounts_given)

    if len(problem.matrix.runs) < 2:
        raise InputError(NO_CHOICE)
    if budget is None and not problem.floored.any():
        raise InputError("Give a budget to spend (--budget), or floors to reach (--floors).")
    current, spelled = parse_current(table, mix or "")
    factor = EXTRAPOLATION if extrapolate else 1
    constraints = limits(problem, allowed, current, costs, caps, budget, factor)
    problem, failed = problem.without_failed_runs()
    decision = decide(Outlook(problem, constraints), cheapest=budget is None)
    labels = {**table.labels, **problem.targets, **spelled, **named}
    return explain(decision, labels, budget, failed)


def _floors(table: ScoreTable, task: str, given: PerLanguage, targets: list[str]) -> Floats:
    sign = table.metrics[task].sign
    floors = arguments.parse_numbers(table, given, targets, "floors", default=np.nan, signed=True)
    stored = {floor: table.threshold(floor, [task]) for floor in floors[~np.isnan(floors)]}
    return np.array([sign * stored[floor] if floor in stored else -np.inf for floor in floors])
