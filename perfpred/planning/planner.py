"""Check a request for a plan, and pass it to the planner for its kind of table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import get_args

import numpy as np

from perfpred.errors import InputError, unknown
from perfpred.features.matrix import amounts
from perfpred.planning import wishes
from perfpred.planning.deciding import decide
from perfpred.planning.explaining import explain
from perfpred.planning.market import Market
from perfpred.planning.pivots import rank_pivots
from perfpred.planning.question import Objective, Question
from perfpred.planning.result import PivotRanking, Plan
from perfpred.planning.wishes import Languages, PerLanguage, PredictorSource
from perfpred.predictors.questions import select_runs
from perfpred.predictors.sheets import Floats
from perfpred.scores import ScoreTable, parse_mix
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
    trained = wishes.open_predictor(predictor)
    table = trained.table
    if len(table.mixes) < 2:
        raise InputError(
            "A plan needs scores from several pivots or mixes, and these have no such choice. "
            "To choose languages to evaluate, use `perfpred next`."
        )
    if objective not in get_args(Objective):
        raise unknown("objective", objective, get_args(Objective))
    wishes.check_budget(budget)
    runs = select_runs(table, model, task)
    wanted = wishes.keyed(table, targets, "targets")
    question = Question(
        trained,
        wishes.only("model", runs),
        wishes.only("task", runs),
        wanted,
        wishes.read_weights(table, weights, list(wanted)),
        objective,
        np.full(len(wanted), -np.inf),
        coverage,
    )
    question = replace(question, floors=_floors(question, floors))
    named = {} if pivots is None else wishes.keyed(table, pivots, "pivots")
    allowed = list(named) or question.sheet.table.pivots
    if table.kind == "pivots":
        amounts_given = any(given is not None for given in (budget, mix, costs, caps))
        labels = {**table.labels, **wanted, **named}
        return rank_pivots(question, allowed, labels, amounts_given=amounts_given)

    if budget is None and not question.floored.any():
        raise InputError("Give a budget to spend (--budget), or floors to reach (--floors).")
    current, spelled = _current(table, mix or "")
    market = _market(question, allowed, current, costs, caps, budget, extrapolate=extrapolate)
    decision = decide(question, market, cheapest=budget is None)
    labels = {**table.labels, **wanted, **spelled, **named}
    return explain(question, market, decision, labels, budget)


def _floors(question: Question, given: PerLanguage) -> Floats:
    table, targets = question.trained.table, list(question.targets)
    floors = wishes.numbers(table, given, targets, "floors", default=np.nan, signed=True)
    stored = {floor: table.threshold(floor, [question.task]) for floor in floors[~np.isnan(floors)]}
    return np.array([question.sign * stored[f] if f in stored else -np.inf for f in floors])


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
    return sizes, wishes.keyed(table, [pivot for pivot, _ in written], "pivots of the mix")


def _market(
    question: Question,
    pivots: list[str],
    current: dict[str, float],
    costs: PerLanguage,
    caps: PerLanguage,
    budget: float | None,
    *,
    extrapolate: bool,
) -> Market:
    if not 0 < len(pivots) <= MOST_PIVOTS:
        raise InputError(
            f"A plan can choose among 1 to {MOST_PIVOTS} pivots, not {len(pivots)}. "
            "Name those that can be bought with --pivots."
        )
    table = question.trained.table
    # A price list may cover more pivots than this plan is allowed.
    listed = list(dict.fromkeys([*pivots, *table.pivots, *question.targets]))
    price = wishes.read_costs(table, costs, listed)[: len(pivots)]
    available = wishes.numbers(table, caps, listed, "caps", default=np.inf)[: len(pivots)]

    seen, stretch = amounts(list(question.sheet.table.mixes)), EXTRAPOLATION if extrapolate else 1
    sizes = seen.to_numpy()
    have = np.array([current.get(pivot, 0) for pivot in pivots])
    largest = seen.max().reindex(pivots, fill_value=sizes.max()).to_numpy() * stretch
    room = max(sizes.sum(axis=1).max() * stretch - sum(current.values()), 0)
    most = np.clip(np.minimum(largest - have, available), 0, room)
    money = min(np.inf if budget is None else budget, most @ price, room * price.max())
    most = np.floor(np.minimum(most, money / price) + 1e-9)
    # No run says what a handful of examples does, so a new pivot starts at the least amount seen,
    # unless that would keep some target from its share of the budget.
    smallest = np.ceil(sizes[sizes > 0].min() / stretch - have)
    share = np.floor(money / price / len(question.targets))
    least = np.maximum(np.minimum.reduce([smallest, share, most]), 1)
    return Market(pivots, current, price, least, most, available, room, float(money))
