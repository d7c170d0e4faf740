"""Check a request for a plan, and pass it to the planner for its kind of table."""

from collections.abc import Mapping
from typing import get_args

import numpy as np

from perfpred.errors import InputError, unknown
from perfpred.planning import arguments
from perfpred.planning.arguments import Languages, PerLanguage, parse_languages
from perfpred.planning.constraints import Constraints
from perfpred.planning.decision import decide
from perfpred.planning.explain import explain
from perfpred.planning.pivots import rank_pivots
from perfpred.planning.problem import Objective, Problem
from perfpred.planning.result import PivotRanking, Plan
from perfpred.predictors import PredictorSource, open_predictor
from perfpred.predictors.questions import only, select_runs
from perfpred.scores import ScoreTable, parse_mix
from perfpred.scores.matrix import Floats, amounts
from perfpred.scores.mixes import split_mix, written_amounts

EXTRAPOLATION = 10
"""How many times the sizes seen a plan may reach when asked to extrapolate."""

MOST_PIVOTS = 300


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
) -> Plan | PivotRanking:
    """The data to add to `mix` (by default, to none) that serves the targets best.

    `pivots` may be bought, by default those of the table, at `costs` per unit (1) and up to `caps`
    more units. `floors` are scores to reach, on the table's scale; with no `budget`, the plan is
    the cheapest that reaches them. It keeps to the sizes seen unless told to `extrapolate`.
    Where the scores are for single pivots of no stated size, the pivots are ranked instead.
    """
    trained = open_predictor(predictor, model=model)
    table = trained.table
    if len(table.mixes) < 2:
        raise InputError(
            "A plan needs scores from several pivots or mixes, and these have no such choice. "
            "To choose languages to evaluate, use `perfpred next`."
        )
    if objective not in get_args(Objective):
        raise unknown("objective", objective, get_args(Objective))
    arguments.check_budget(budget)
    runs = select_runs(table, model, task)
    wanted = parse_languages(table, targets, "targets")
    model, task = only("model", runs["model"]), only("task", runs["task"])
    shares = arguments.parse_weights(table, weights, list(wanted))
    signed = _floors(table, task, floors, list(wanted))
    problem = Problem(
        trained, model, task, table.metrics[task], wanted, shares, objective, signed, coverage
    )
    named = {} if pivots is None else parse_languages(table, pivots, "pivots")
    allowed = list(named) or problem.matrix.table.pivots
    if table.kind == "pivots":
        amounts_given = any(given is not None for given in (budget, mix, costs, caps))
        labels = {**table.labels, **wanted, **named}
        return rank_pivots(problem, allowed, labels, amounts_given=amounts_given)

    if budget is None and not problem.floored.any():
        raise InputError("Give a budget to spend (--budget), or floors to reach (--floors).")
    current, spelled = _current(table, mix or "")
    factor = EXTRAPOLATION if extrapolate else 1
    constraints = _constraints(problem, allowed, current, costs, caps, budget, factor)
    decision = decide(problem, constraints, cheapest=budget is None)
    return explain(decision, {**table.labels, **wanted, **spelled, **named}, budget)


def _floors(table: ScoreTable, task: str, given: PerLanguage, targets: list[str]) -> Floats:
    sign = table.metrics[task].sign
    floors = arguments.parse_numbers(table, given, targets, "floors", default=np.nan, signed=True)
    stored = {floor: table.threshold(floor, [task]) for floor in floors[~np.isnan(floors)]}
    return np.array([sign * stored[floor] if floor in stored else -np.inf for floor in floors])


def _current(
    table: ScoreTable, mix: str | Mapping[str, float]
) -> tuple[dict[str, float], dict[str, str]]:
    """The amount and the user's spelling of each pivot of the current mix."""
    written = written_amounts(mix)
    if not written:
        return {}, {}
    if written[0][1] is None:
        raise InputError(f"The current mix needs amounts of data, as in {written[0][0]}:1000.")
    sizes = split_mix(parse_mix(mix, known={*table.targets, *table.pivots}))
    return sizes, parse_languages(table, [pivot for pivot, _ in written], "pivots of the mix")


def _constraints(
    problem: Problem,
    pivots: list[str],
    current: dict[str, float],
    costs: PerLanguage,
    caps: PerLanguage,
    budget: float | None,
    factor: int,
) -> Constraints:
    if not 0 < len(pivots) <= MOST_PIVOTS:
        raise InputError(
            f"A plan can choose among 1 to {MOST_PIVOTS} pivots, not {len(pivots)}. "
            "Name those that can be bought with --pivots."
        )
    table = problem.trained.table
    # A price list may cover more pivots than this plan is allowed.
    listed = list(dict.fromkeys([*pivots, *table.pivots, *problem.targets]))
    price = arguments.parse_costs(table, costs, listed)[: len(pivots)]
    available = arguments.parse_numbers(table, caps, listed, "caps", default=np.inf)[: len(pivots)]

    seen = amounts(list(problem.matrix.table.mixes))
    sizes = seen.to_numpy()
    held = np.array([current.get(pivot, 0) for pivot in pivots])
    largest = seen.max().reindex(pivots, fill_value=sizes.max()).to_numpy() * factor
    max_total = max(sizes.sum(axis=1).max() * factor - sum(current.values()), 0)
    maximum = np.clip(np.minimum(largest - held, available), 0, max_total)
    funds = min(np.inf if budget is None else budget, maximum @ price, max_total * price.max())
    maximum = np.floor(np.minimum(maximum, funds / price) + 1e-9)
    # No run says what a handful of examples does, so a new pivot starts at the least amount seen,
    # unless that would keep some target from its share of the budget.
    smallest = np.ceil(sizes[sizes > 0].min() / factor - held)
    share = np.floor(funds / price / len(problem.targets))
    minimum = np.maximum(np.minimum.reduce([smallest, share, maximum]), 1)
    return Constraints(pivots, current, price, minimum, maximum, available, max_total, float(funds))
